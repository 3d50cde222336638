% Learn husband(X,Y): X is the husband of Y. Model-written, by benchmarks/classics.py.
father(p1,p34). father(p11,p1). father(p11,p33). father(p13,p35). father(p17,p27). father(p17,p36). father(p18,p10).
father(p18,p37). father(p23,p14). father(p23,p28). father(p23,p30). father(p24,p0). father(p24,p13). father(p24,p20).
father(p32,p16). father(p32,p43). father(p32,p6). father(p35,p12). father(p35,p38). father(p38,p17). father(p38,p2).
father(p38,p42). father(p4,p18). father(p40,p19). father(p41,p23). father(p41,p39). father(p5,p3). father(p5,p9).
mother(p0,p19). mother(p15,p17). mother(p15,p2). mother(p15,p42). mother(p19,p3). mother(p19,p9). mother(p21,p27).
mother(p21,p36). mother(p22,p35). mother(p25,p1). mother(p25,p33). mother(p26,p10). mother(p26,p37). mother(p29,p34).
mother(p31,p0). mother(p31,p13). mother(p31,p20). mother(p33,p16). mother(p33,p43). mother(p33,p6). mother(p34,p18).
mother(p37,p23). mother(p37,p39). mother(p7,p14). mother(p7,p28). mother(p7,p30). mother(p8,p12). mother(p8,p38).
brother(p1,p33). brother(p13,p0). brother(p13,p20). brother(p14,p28). brother(p14,p30). brother(p17,p2).
brother(p17,p42). brother(p2,p17). brother(p2,p42). brother(p23,p39). brother(p28,p14). brother(p28,p30).
brother(p3,p9). brother(p38,p12). brother(p39,p23). brother(p43,p16). brother(p43,p6). brother(p9,p3).
sister(p0,p13). sister(p0,p20). sister(p10,p37). sister(p12,p38). sister(p16,p43). sister(p16,p6). sister(p20,p0).
sister(p20,p13). sister(p27,p36). sister(p30,p14). sister(p30,p28). sister(p33,p1). sister(p36,p27). sister(p37,p10).
sister(p42,p17). sister(p42,p2). sister(p6,p16). sister(p6,p43).
