% Learn uncle(X,Y): X is a brother of a parent of Y. Model-written, by benchmarks/classics.py.
father(p1,p3). father(p13,p21). father(p13,p29). father(p14,p8). father(p17,p13). father(p17,p39). father(p17,p61).
father(p2,p10). father(p2,p30). father(p2,p55). father(p25,p40). father(p25,p44). father(p3,p19). father(p3,p6).
father(p3,p62). father(p37,p17). father(p38,p53). father(p4,p16). father(p4,p51). father(p41,p35). father(p41,p59).
father(p44,p12). father(p44,p18). father(p46,p23). father(p46,p26). father(p48,p11). father(p48,p38). father(p51,p0).
father(p51,p58). father(p54,p22). father(p54,p37). father(p54,p45). father(p57,p20). father(p57,p42). father(p57,p9).
father(p59,p46). father(p6,p7). father(p60,p1). father(p60,p49). father(p65,p28). father(p65,p57). father(p65,p63).
mother(p15,p13). mother(p15,p39). mother(p15,p61). mother(p22,p16). mother(p22,p51). mother(p24,p23). mother(p24,p26).
mother(p27,p53). mother(p28,p35). mother(p28,p59). mother(p31,p1). mother(p31,p49). mother(p32,p7). mother(p33,p19).
mother(p33,p6). mother(p33,p62). mother(p34,p20). mother(p34,p42). mother(p34,p9). mother(p36,p17). mother(p43,p3).
mother(p45,p8). mother(p47,p12). mother(p47,p18). mother(p49,p10). mother(p49,p30). mother(p49,p55). mother(p5,p22).
mother(p5,p37). mother(p5,p45). mother(p50,p46). mother(p52,p28). mother(p52,p57). mother(p52,p63). mother(p55,p40).
mother(p55,p44). mother(p56,p21). mother(p56,p29). mother(p63,p11). mother(p63,p38). mother(p64,p0). mother(p64,p58).
brother(p1,p49). brother(p13,p39). brother(p13,p61). brother(p16,p51). brother(p20,p42). brother(p20,p9).
brother(p29,p21). brother(p30,p10). brother(p30,p55). brother(p35,p59). brother(p37,p22). brother(p37,p45).
brother(p38,p11). brother(p39,p13). brother(p39,p61). brother(p40,p44). brother(p44,p40). brother(p51,p16).
brother(p57,p28). brother(p57,p63). brother(p59,p35). brother(p6,p19). brother(p6,p62). brother(p62,p19).
brother(p62,p6). brother(p9,p20). brother(p9,p42).
sister(p0,p58). sister(p10,p30). sister(p10,p55). sister(p11,p38). sister(p12,p18). sister(p18,p12). sister(p19,p6).
sister(p19,p62). sister(p21,p29). sister(p22,p37). sister(p22,p45). sister(p23,p26). sister(p26,p23). sister(p28,p57).
sister(p28,p63). sister(p42,p20). sister(p42,p9). sister(p45,p22). sister(p45,p37). sister(p49,p1). sister(p55,p10).
sister(p55,p30). sister(p58,p0). sister(p61,p13). sister(p61,p39). sister(p63,p28). sister(p63,p57).
