% Learn father(X,Y): X is the father of Y. Model-written, by benchmarks/classics.py.
husband(p14,p28). husband(p17,p42). husband(p18,p27). husband(p22,p8). husband(p24,p35). husband(p25,p33).
husband(p26,p0). husband(p29,p13). husband(p34,p43). husband(p36,p32). husband(p37,p31). husband(p39,p19).
husband(p41,p15). husband(p7,p23).
mother(p0,p10). mother(p0,p12). mother(p0,p9). mother(p13,p14). mother(p15,p7). mother(p19,p43). mother(p23,p20).
mother(p23,p4). mother(p27,p26). mother(p27,p36). mother(p28,p1). mother(p28,p21). mother(p28,p30). mother(p31,p29).
mother(p31,p38). mother(p32,p3). mother(p33,p27). mother(p33,p31). mother(p35,p2). mother(p35,p5). mother(p42,p19).
mother(p42,p22). mother(p42,p41). mother(p43,p16). mother(p43,p6). mother(p8,p11). mother(p8,p24). mother(p8,p40).
brother(p12,p10). brother(p12,p9). brother(p2,p5). brother(p20,p4). brother(p21,p1). brother(p21,p30). brother(p22,p19).
brother(p22,p41). brother(p24,p11). brother(p24,p40). brother(p26,p36). brother(p29,p38). brother(p30,p1).
brother(p30,p21). brother(p36,p26). brother(p41,p19). brother(p41,p22). brother(p5,p2).
aunt(p11,p2). aunt(p11,p5). aunt(p19,p11). aunt(p19,p24). aunt(p19,p40). aunt(p19,p7). aunt(p27,p29). aunt(p27,p38).
aunt(p31,p26). aunt(p31,p36). aunt(p38,p14). aunt(p40,p2). aunt(p40,p5).
