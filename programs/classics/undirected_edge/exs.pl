% Learn joined(X,Y): an edge leads from X to Y or back. Model-written, by benchmarks/classics.py.
pos(joined(n0,n1)). pos(joined(n0,n11)). pos(joined(n0,n3)). pos(joined(n0,n5)). pos(joined(n0,n8)). pos(joined(n1,n0)).
pos(joined(n1,n11)). pos(joined(n1,n5)). pos(joined(n1,n8)). pos(joined(n10,n2)). pos(joined(n10,n3)).
pos(joined(n10,n4)). pos(joined(n10,n5)). pos(joined(n10,n7)). pos(joined(n11,n0)). pos(joined(n11,n1)).
pos(joined(n11,n2)). pos(joined(n11,n5)). pos(joined(n11,n8)). pos(joined(n2,n10)). pos(joined(n2,n11)).
pos(joined(n3,n0)). pos(joined(n3,n10)). pos(joined(n4,n10)). pos(joined(n5,n0)). pos(joined(n5,n1)).
pos(joined(n5,n10)). pos(joined(n5,n11)). pos(joined(n6,n7)). pos(joined(n7,n10)). pos(joined(n7,n6)).
pos(joined(n7,n9)). pos(joined(n8,n0)). pos(joined(n8,n1)). pos(joined(n8,n11)). pos(joined(n9,n7)).
neg(joined(n0,n0)). neg(joined(n0,n10)). neg(joined(n0,n2)). neg(joined(n0,n4)). neg(joined(n0,n6)). neg(joined(n0,n7)).
neg(joined(n0,n9)). neg(joined(n1,n1)). neg(joined(n1,n10)). neg(joined(n1,n2)). neg(joined(n1,n3)). neg(joined(n1,n4)).
neg(joined(n1,n6)). neg(joined(n1,n7)). neg(joined(n1,n9)). neg(joined(n10,n0)). neg(joined(n10,n1)).
neg(joined(n10,n10)). neg(joined(n10,n11)). neg(joined(n10,n6)). neg(joined(n10,n8)). neg(joined(n10,n9)).
neg(joined(n11,n10)). neg(joined(n11,n11)). neg(joined(n11,n3)). neg(joined(n11,n4)). neg(joined(n11,n6)).
neg(joined(n11,n7)). neg(joined(n11,n9)). neg(joined(n2,n0)). neg(joined(n2,n1)). neg(joined(n2,n2)).
neg(joined(n2,n3)). neg(joined(n2,n4)). neg(joined(n2,n5)). neg(joined(n2,n6)). neg(joined(n2,n7)). neg(joined(n2,n8)).
neg(joined(n2,n9)). neg(joined(n3,n1)). neg(joined(n3,n11)). neg(joined(n3,n2)). neg(joined(n3,n3)). neg(joined(n3,n4)).
neg(joined(n3,n5)). neg(joined(n3,n6)). neg(joined(n3,n7)). neg(joined(n3,n8)). neg(joined(n3,n9)). neg(joined(n4,n0)).
neg(joined(n4,n1)). neg(joined(n4,n11)). neg(joined(n4,n2)). neg(joined(n4,n3)). neg(joined(n4,n4)). neg(joined(n4,n5)).
neg(joined(n4,n6)). neg(joined(n4,n7)). neg(joined(n4,n8)). neg(joined(n4,n9)). neg(joined(n5,n2)). neg(joined(n5,n3)).
neg(joined(n5,n4)). neg(joined(n5,n5)). neg(joined(n5,n6)). neg(joined(n5,n7)). neg(joined(n5,n8)). neg(joined(n5,n9)).
neg(joined(n6,n0)). neg(joined(n6,n1)). neg(joined(n6,n10)). neg(joined(n6,n11)). neg(joined(n6,n2)).
neg(joined(n6,n3)). neg(joined(n6,n4)). neg(joined(n6,n5)). neg(joined(n6,n6)). neg(joined(n6,n8)). neg(joined(n6,n9)).
neg(joined(n7,n0)). neg(joined(n7,n1)). neg(joined(n7,n11)). neg(joined(n7,n2)). neg(joined(n7,n3)). neg(joined(n7,n4)).
neg(joined(n7,n5)). neg(joined(n7,n7)). neg(joined(n7,n8)). neg(joined(n8,n10)). neg(joined(n8,n2)). neg(joined(n8,n3)).
neg(joined(n8,n4)). neg(joined(n8,n5)). neg(joined(n8,n6)). neg(joined(n8,n7)). neg(joined(n8,n8)). neg(joined(n8,n9)).
neg(joined(n9,n0)). neg(joined(n9,n1)). neg(joined(n9,n10)). neg(joined(n9,n11)). neg(joined(n9,n2)).
neg(joined(n9,n3)). neg(joined(n9,n4)). neg(joined(n9,n5)). neg(joined(n9,n6)). neg(joined(n9,n8)). neg(joined(n9,n9)).
