% Learn son(X,Y): X is a son of the man Y. No fact gives anyone's sex. Model-written, by benchmarks/classics.py.
father(p0,p34). father(p0,p42). father(p1,p17). father(p1,p4). father(p1,p54). father(p10,p27). father(p14,p65).
father(p14,p9). father(p15,p37). father(p15,p39). father(p17,p16). father(p17,p29). father(p17,p58). father(p2,p7).
father(p2,p8). father(p20,p1). father(p20,p51). father(p25,p26). father(p25,p50). father(p25,p57). father(p26,p47).
father(p26,p49). father(p30,p23). father(p30,p38). father(p30,p61). father(p31,p15). father(p31,p40). father(p31,p53).
father(p32,p24). father(p33,p46). father(p33,p63). father(p4,p44). father(p44,p43). father(p44,p55). father(p5,p62).
father(p59,p33). father(p60,p13). father(p60,p14). father(p60,p6). father(p64,p35). father(p64,p48). father(p65,p31).
brother(p1,p51). brother(p14,p13). brother(p14,p6). brother(p15,p40). brother(p15,p53). brother(p16,p29).
brother(p16,p58). brother(p17,p4). brother(p17,p54). brother(p23,p38). brother(p23,p61). brother(p26,p50).
brother(p26,p57). brother(p37,p39). brother(p38,p23). brother(p38,p61). brother(p39,p37). brother(p4,p17).
brother(p4,p54). brother(p40,p15). brother(p40,p53). brother(p46,p63). brother(p47,p49). brother(p51,p1).
brother(p63,p46). brother(p65,p9). brother(p8,p7).
sister(p13,p14). sister(p13,p6). sister(p29,p16). sister(p29,p58). sister(p34,p42). sister(p35,p48). sister(p42,p34).
sister(p43,p55). sister(p48,p35). sister(p49,p47). sister(p50,p26). sister(p50,p57). sister(p53,p15). sister(p53,p40).
sister(p54,p17). sister(p54,p4). sister(p55,p43). sister(p57,p26). sister(p57,p50). sister(p58,p16). sister(p58,p29).
sister(p6,p13). sister(p6,p14). sister(p61,p23). sister(p61,p38). sister(p7,p8). sister(p9,p65).
