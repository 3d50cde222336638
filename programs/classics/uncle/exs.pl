% Learn uncle(X,Y): X is a brother of a parent of Y. Model-written, by benchmarks/classics.py.
pos(uncle(p1,p10)). pos(uncle(p1,p30)). pos(uncle(p1,p55)). pos(uncle(p16,p0)). pos(uncle(p16,p58)).
pos(uncle(p30,p40)). pos(uncle(p30,p44)). pos(uncle(p35,p46)). pos(uncle(p37,p16)). pos(uncle(p37,p51)).
pos(uncle(p37,p8)). pos(uncle(p39,p21)). pos(uncle(p39,p29)). pos(uncle(p40,p12)). pos(uncle(p40,p18)).
pos(uncle(p57,p11)). pos(uncle(p57,p35)). pos(uncle(p57,p38)). pos(uncle(p57,p59)). pos(uncle(p62,p7)).
neg(uncle(p0,p35)). neg(uncle(p0,p51)). neg(uncle(p0,p64)). neg(uncle(p1,p20)). neg(uncle(p1,p43)). neg(uncle(p1,p46)).
neg(uncle(p10,p44)). neg(uncle(p11,p1)). neg(uncle(p11,p48)). neg(uncle(p11,p57)). neg(uncle(p12,p44)).
neg(uncle(p13,p13)). neg(uncle(p13,p17)). neg(uncle(p13,p29)). neg(uncle(p14,p44)). neg(uncle(p14,p48)).
neg(uncle(p15,p43)). neg(uncle(p15,p6)). neg(uncle(p16,p22)). neg(uncle(p17,p39)). neg(uncle(p17,p41)).
neg(uncle(p17,p54)). neg(uncle(p19,p3)). neg(uncle(p2,p10)). neg(uncle(p2,p40)). neg(uncle(p2,p5)). neg(uncle(p21,p27)).
neg(uncle(p21,p29)). neg(uncle(p22,p14)). neg(uncle(p22,p24)). neg(uncle(p22,p28)). neg(uncle(p23,p29)).
neg(uncle(p23,p4)). neg(uncle(p23,p7)). neg(uncle(p24,p26)). neg(uncle(p24,p34)). neg(uncle(p25,p8)).
neg(uncle(p26,p65)). neg(uncle(p27,p15)). neg(uncle(p28,p20)). neg(uncle(p28,p53)). neg(uncle(p28,p57)).
neg(uncle(p28,p59)). neg(uncle(p29,p21)). neg(uncle(p29,p43)). neg(uncle(p29,p56)). neg(uncle(p29,p65)).
neg(uncle(p3,p3)). neg(uncle(p3,p43)). neg(uncle(p3,p6)). neg(uncle(p30,p55)). neg(uncle(p31,p13)). neg(uncle(p32,p44)).
neg(uncle(p33,p62)). neg(uncle(p34,p27)). neg(uncle(p34,p42)). neg(uncle(p34,p9)). neg(uncle(p36,p12)).
neg(uncle(p36,p30)). neg(uncle(p36,p37)). neg(uncle(p36,p39)). neg(uncle(p36,p56)). neg(uncle(p36,p57)).
neg(uncle(p37,p17)). neg(uncle(p37,p39)). neg(uncle(p37,p53)). neg(uncle(p37,p57)). neg(uncle(p39,p53)).
neg(uncle(p39,p61)). neg(uncle(p4,p27)). neg(uncle(p4,p44)). neg(uncle(p40,p10)). neg(uncle(p40,p11)).
neg(uncle(p40,p14)). neg(uncle(p40,p25)). neg(uncle(p40,p28)). neg(uncle(p40,p49)). neg(uncle(p40,p5)).
neg(uncle(p40,p62)). neg(uncle(p41,p17)). neg(uncle(p41,p59)). neg(uncle(p42,p30)). neg(uncle(p42,p34)).
neg(uncle(p42,p63)). neg(uncle(p44,p13)). neg(uncle(p44,p18)). neg(uncle(p44,p33)). neg(uncle(p45,p21)).
neg(uncle(p45,p22)). neg(uncle(p45,p27)). neg(uncle(p45,p37)). neg(uncle(p45,p60)). neg(uncle(p45,p8)).
neg(uncle(p46,p12)). neg(uncle(p49,p19)). neg(uncle(p49,p3)). neg(uncle(p5,p16)). neg(uncle(p5,p27)).
neg(uncle(p5,p45)). neg(uncle(p5,p56)). neg(uncle(p50,p26)). neg(uncle(p50,p53)). neg(uncle(p51,p0)).
neg(uncle(p51,p16)). neg(uncle(p51,p37)). neg(uncle(p51,p46)). neg(uncle(p51,p64)). neg(uncle(p52,p29)).
neg(uncle(p52,p38)). neg(uncle(p52,p52)). neg(uncle(p52,p57)). neg(uncle(p53,p11)). neg(uncle(p53,p51)).
neg(uncle(p53,p58)). neg(uncle(p53,p63)). neg(uncle(p54,p23)). neg(uncle(p54,p24)). neg(uncle(p54,p45)).
neg(uncle(p55,p10)). neg(uncle(p55,p14)). neg(uncle(p55,p16)). neg(uncle(p55,p2)). neg(uncle(p55,p27)).
neg(uncle(p55,p31)). neg(uncle(p55,p49)). neg(uncle(p55,p60)). neg(uncle(p56,p27)). neg(uncle(p57,p60)).
neg(uncle(p57,p63)). neg(uncle(p57,p64)). neg(uncle(p57,p65)). neg(uncle(p58,p0)). neg(uncle(p58,p19)).
neg(uncle(p58,p53)). neg(uncle(p59,p0)). neg(uncle(p59,p8)). neg(uncle(p6,p19)). neg(uncle(p6,p33)). neg(uncle(p6,p62)).
neg(uncle(p60,p30)). neg(uncle(p60,p38)). neg(uncle(p60,p41)). neg(uncle(p60,p49)). neg(uncle(p61,p13)).
neg(uncle(p62,p4)). neg(uncle(p62,p6)). neg(uncle(p63,p17)). neg(uncle(p63,p38)). neg(uncle(p64,p3)).
neg(uncle(p64,p63)). neg(uncle(p65,p10)). neg(uncle(p65,p22)). neg(uncle(p65,p32)). neg(uncle(p7,p59)).
neg(uncle(p7,p62)). neg(uncle(p8,p14)). neg(uncle(p8,p4)). neg(uncle(p8,p43)). neg(uncle(p8,p45)). neg(uncle(p8,p54)).
