% Learn two_children(X): edges lead from X to at least two nodes. neq(X,Y) says that two nodes differ. Model-written, by
% benchmarks/classics.py.
pos(two_children(n0)). pos(two_children(n13)). pos(two_children(n14)). pos(two_children(n15)). pos(two_children(n2)).
pos(two_children(n3)). pos(two_children(n6)). pos(two_children(n8)). pos(two_children(n9)).
neg(two_children(n1)). neg(two_children(n10)). neg(two_children(n11)). neg(two_children(n12)). neg(two_children(n16)).
neg(two_children(n17)). neg(two_children(n4)). neg(two_children(n5)). neg(two_children(n7)).
