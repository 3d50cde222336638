% Learn grandparent(X,Y): X is a grandparent of Y. Model-written, by benchmarks/classics.py.
father(p12,p21). father(p12,p7). father(p13,p11). father(p14,p12). father(p14,p35). father(p14,p6). father(p15,p26).
father(p15,p30). father(p17,p43). father(p2,p19). father(p2,p22). father(p2,p39). father(p23,p18). father(p23,p27).
father(p23,p42). father(p25,p34). father(p25,p8). father(p27,p36). father(p35,p13). father(p36,p16). father(p36,p9).
father(p38,p33). father(p38,p40). father(p38,p5). father(p5,p15). father(p5,p37). father(p8,p10). father(p8,p3).
mother(p0,p26). mother(p0,p30). mother(p1,p18). mother(p1,p27). mother(p1,p42). mother(p10,p12). mother(p10,p35).
mother(p10,p6). mother(p18,p43). mother(p20,p36). mother(p22,p34). mother(p22,p8). mother(p24,p21). mother(p24,p7).
mother(p28,p16). mother(p28,p9). mother(p29,p10). mother(p29,p3). mother(p31,p11). mother(p32,p15). mother(p32,p37).
mother(p4,p19). mother(p4,p22). mother(p4,p39). mother(p41,p13). mother(p42,p33). mother(p42,p40). mother(p42,p5).
