% Learn connected(X,Y): a path of one edge or more leads from X to Y. Model-written, by benchmarks/classics.py.
pos(connected(n0,n0)). pos(connected(n0,n1)). pos(connected(n0,n10)). pos(connected(n0,n11)). pos(connected(n0,n12)).
pos(connected(n0,n13)). pos(connected(n0,n2)). pos(connected(n0,n3)). pos(connected(n0,n4)). pos(connected(n0,n5)).
pos(connected(n0,n8)). pos(connected(n10,n0)). pos(connected(n10,n1)). pos(connected(n10,n10)). pos(connected(n10,n11)).
pos(connected(n10,n12)). pos(connected(n10,n13)). pos(connected(n10,n2)). pos(connected(n10,n3)).
pos(connected(n10,n4)). pos(connected(n10,n5)). pos(connected(n10,n8)). pos(connected(n11,n11)).
pos(connected(n11,n13)). pos(connected(n11,n4)). pos(connected(n11,n8)). pos(connected(n12,n1)).
pos(connected(n12,n11)). pos(connected(n12,n13)). pos(connected(n12,n4)). pos(connected(n12,n8)).
pos(connected(n13,n11)). pos(connected(n13,n13)). pos(connected(n13,n4)). pos(connected(n13,n8)). pos(connected(n2,n1)).
pos(connected(n2,n11)). pos(connected(n2,n12)). pos(connected(n2,n13)). pos(connected(n2,n4)). pos(connected(n2,n8)).
pos(connected(n4,n11)). pos(connected(n4,n13)). pos(connected(n4,n4)). pos(connected(n4,n8)). pos(connected(n5,n0)).
pos(connected(n5,n1)). pos(connected(n5,n10)). pos(connected(n5,n11)). pos(connected(n5,n12)). pos(connected(n5,n13)).
pos(connected(n5,n2)). pos(connected(n5,n3)). pos(connected(n5,n4)). pos(connected(n5,n5)). pos(connected(n5,n8)).
pos(connected(n6,n0)). pos(connected(n6,n1)). pos(connected(n6,n10)). pos(connected(n6,n11)). pos(connected(n6,n12)).
pos(connected(n6,n13)). pos(connected(n6,n2)). pos(connected(n6,n3)). pos(connected(n6,n4)). pos(connected(n6,n5)).
pos(connected(n6,n8)). pos(connected(n7,n0)). pos(connected(n7,n1)). pos(connected(n7,n10)). pos(connected(n7,n11)).
pos(connected(n7,n12)). pos(connected(n7,n13)). pos(connected(n7,n2)). pos(connected(n7,n3)). pos(connected(n7,n4)).
pos(connected(n7,n5)). pos(connected(n7,n6)). pos(connected(n7,n8)). pos(connected(n8,n11)). pos(connected(n8,n13)).
pos(connected(n8,n4)). pos(connected(n8,n8)).
neg(connected(n0,n6)). neg(connected(n0,n7)). neg(connected(n0,n9)). neg(connected(n1,n0)). neg(connected(n1,n1)).
neg(connected(n1,n10)). neg(connected(n1,n11)). neg(connected(n1,n12)). neg(connected(n1,n13)). neg(connected(n1,n2)).
neg(connected(n1,n3)). neg(connected(n1,n4)). neg(connected(n1,n5)). neg(connected(n1,n6)). neg(connected(n1,n7)).
neg(connected(n1,n8)). neg(connected(n1,n9)). neg(connected(n10,n6)). neg(connected(n10,n7)). neg(connected(n10,n9)).
neg(connected(n11,n0)). neg(connected(n11,n1)). neg(connected(n11,n10)). neg(connected(n11,n12)).
neg(connected(n11,n2)). neg(connected(n11,n3)). neg(connected(n11,n5)). neg(connected(n11,n6)). neg(connected(n11,n7)).
neg(connected(n11,n9)). neg(connected(n12,n0)). neg(connected(n12,n10)). neg(connected(n12,n12)).
neg(connected(n12,n2)). neg(connected(n12,n3)). neg(connected(n12,n5)). neg(connected(n12,n6)). neg(connected(n12,n7)).
neg(connected(n12,n9)). neg(connected(n13,n0)). neg(connected(n13,n1)). neg(connected(n13,n10)).
neg(connected(n13,n12)). neg(connected(n13,n2)). neg(connected(n13,n3)). neg(connected(n13,n5)). neg(connected(n13,n6)).
neg(connected(n13,n7)). neg(connected(n13,n9)). neg(connected(n2,n0)). neg(connected(n2,n10)). neg(connected(n2,n2)).
neg(connected(n2,n3)). neg(connected(n2,n5)). neg(connected(n2,n6)). neg(connected(n2,n7)). neg(connected(n2,n9)).
neg(connected(n3,n0)). neg(connected(n3,n1)). neg(connected(n3,n10)). neg(connected(n3,n11)). neg(connected(n3,n12)).
neg(connected(n3,n13)). neg(connected(n3,n2)). neg(connected(n3,n3)). neg(connected(n3,n4)). neg(connected(n3,n5)).
neg(connected(n3,n6)). neg(connected(n3,n7)). neg(connected(n3,n8)). neg(connected(n3,n9)). neg(connected(n4,n0)).
neg(connected(n4,n1)). neg(connected(n4,n10)). neg(connected(n4,n12)). neg(connected(n4,n2)). neg(connected(n4,n3)).
neg(connected(n4,n5)). neg(connected(n4,n6)). neg(connected(n4,n7)). neg(connected(n4,n9)). neg(connected(n5,n6)).
neg(connected(n5,n7)). neg(connected(n5,n9)). neg(connected(n6,n6)). neg(connected(n6,n7)). neg(connected(n6,n9)).
neg(connected(n7,n7)). neg(connected(n7,n9)). neg(connected(n8,n0)). neg(connected(n8,n1)). neg(connected(n8,n10)).
neg(connected(n8,n12)). neg(connected(n8,n2)). neg(connected(n8,n3)). neg(connected(n8,n5)). neg(connected(n8,n6)).
neg(connected(n8,n7)). neg(connected(n8,n9)). neg(connected(n9,n0)). neg(connected(n9,n1)). neg(connected(n9,n10)).
neg(connected(n9,n11)). neg(connected(n9,n12)). neg(connected(n9,n13)). neg(connected(n9,n2)). neg(connected(n9,n3)).
neg(connected(n9,n4)). neg(connected(n9,n5)). neg(connected(n9,n6)). neg(connected(n9,n7)). neg(connected(n9,n8)).
neg(connected(n9,n9)).
