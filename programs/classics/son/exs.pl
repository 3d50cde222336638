% Learn son(X,Y): X is a son of the man Y. No fact gives anyone's sex. Model-written, by benchmarks/classics.py.
pos(son(p1,p20)). pos(son(p14,p60)). pos(son(p15,p31)). pos(son(p16,p17)). pos(son(p17,p1)). pos(son(p23,p30)).
pos(son(p26,p25)). pos(son(p31,p65)). pos(son(p33,p59)). pos(son(p37,p15)). pos(son(p38,p30)). pos(son(p39,p15)).
pos(son(p4,p1)). pos(son(p40,p31)). pos(son(p44,p4)). pos(son(p46,p33)). pos(son(p47,p26)). pos(son(p51,p20)).
pos(son(p63,p33)). pos(son(p65,p14)). pos(son(p8,p2)).
neg(son(p0,p32)). neg(son(p0,p34)). neg(son(p1,p12)). neg(son(p1,p4)). neg(son(p1,p44)). neg(son(p10,p22)).
neg(son(p10,p28)). neg(son(p10,p53)). neg(son(p10,p6)). neg(son(p10,p63)). neg(son(p11,p23)). neg(son(p11,p29)).
neg(son(p11,p39)). neg(son(p12,p11)). neg(son(p12,p14)). neg(son(p13,p52)). neg(son(p13,p6)). neg(son(p14,p13)).
neg(son(p14,p25)). neg(son(p14,p6)). neg(son(p14,p65)). neg(son(p14,p9)). neg(son(p15,p37)). neg(son(p15,p40)).
neg(son(p16,p1)). neg(son(p16,p22)). neg(son(p16,p26)). neg(son(p16,p29)). neg(son(p16,p4)). neg(son(p17,p2)).
neg(son(p17,p20)). neg(son(p17,p27)). neg(son(p17,p4)). neg(son(p17,p51)). neg(son(p17,p54)). neg(son(p18,p16)).
neg(son(p18,p45)). neg(son(p18,p46)). neg(son(p18,p63)). neg(son(p19,p8)). neg(son(p2,p45)). neg(son(p2,p49)).
neg(son(p2,p7)). neg(son(p20,p31)). neg(son(p20,p4)). neg(son(p22,p21)). neg(son(p22,p50)). neg(son(p23,p0)).
neg(son(p23,p38)). neg(son(p23,p4)). neg(son(p25,p36)). neg(son(p25,p50)). neg(son(p25,p57)). neg(son(p26,p20)).
neg(son(p26,p47)). neg(son(p26,p49)). neg(son(p27,p10)). neg(son(p29,p16)). neg(son(p29,p54)). neg(son(p29,p58)).
neg(son(p3,p23)). neg(son(p3,p27)). neg(son(p3,p58)). neg(son(p3,p65)). neg(son(p30,p23)). neg(son(p30,p5)).
neg(son(p30,p9)). neg(son(p31,p40)). neg(son(p31,p9)). neg(son(p32,p24)). neg(son(p33,p46)). neg(son(p33,p63)).
neg(son(p34,p0)). neg(son(p34,p18)). neg(son(p34,p8)). neg(son(p35,p41)). neg(son(p35,p58)). neg(son(p37,p11)).
neg(son(p37,p26)). neg(son(p38,p32)). neg(son(p38,p51)). neg(son(p38,p57)). neg(son(p38,p61)). neg(son(p39,p31)).
neg(son(p39,p36)). neg(son(p39,p37)). neg(son(p4,p12)). neg(son(p4,p16)). neg(son(p4,p54)). neg(son(p40,p1)).
neg(son(p40,p38)). neg(son(p40,p40)). neg(son(p41,p15)). neg(son(p41,p18)). neg(son(p41,p28)). neg(son(p42,p0)).
neg(son(p42,p62)). neg(son(p43,p44)). neg(son(p43,p5)). neg(son(p43,p55)). neg(son(p44,p33)). neg(son(p44,p55)).
neg(son(p44,p65)). neg(son(p45,p30)). neg(son(p46,p32)). neg(son(p46,p53)). neg(son(p47,p18)). neg(son(p47,p49)).
neg(son(p47,p50)). neg(son(p48,p35)). neg(son(p48,p4)). neg(son(p48,p48)). neg(son(p49,p44)). neg(son(p49,p47)).
neg(son(p5,p30)). neg(son(p51,p11)). neg(son(p51,p23)). neg(son(p51,p4)). neg(son(p51,p54)). neg(son(p52,p59)).
neg(son(p53,p15)). neg(son(p54,p1)). neg(son(p54,p29)). neg(son(p54,p4)). neg(son(p54,p44)). neg(son(p54,p65)).
neg(son(p55,p43)). neg(son(p55,p48)). neg(son(p55,p62)). neg(son(p56,p24)). neg(son(p56,p41)). neg(son(p57,p25)).
neg(son(p58,p16)). neg(son(p58,p4)). neg(son(p6,p13)). neg(son(p6,p60)). neg(son(p60,p13)). neg(son(p60,p14)).
neg(son(p60,p60)). neg(son(p60,p65)). neg(son(p61,p13)). neg(son(p61,p37)). neg(son(p61,p38)). neg(son(p61,p63)).
neg(son(p62,p5)). neg(son(p62,p61)). neg(son(p63,p46)). neg(son(p64,p17)). neg(son(p64,p21)). neg(son(p65,p26)).
neg(son(p65,p31)). neg(son(p65,p9)). neg(son(p7,p8)). neg(son(p8,p41)). neg(son(p8,p7)). neg(son(p9,p11)).
neg(son(p9,p14)). neg(son(p9,p20)). neg(son(p9,p31)). neg(son(p9,p65)).
