% Learn predecessor(X,Y): Y is one less than X. Model-written, by benchmarks/classics.py.
pos(predecessor(1,0)). pos(predecessor(2,1)). pos(predecessor(3,2)). pos(predecessor(4,3)). pos(predecessor(5,4)).
pos(predecessor(6,5)). pos(predecessor(7,6)). pos(predecessor(8,7)). pos(predecessor(9,8)). pos(predecessor(10,9)).
neg(predecessor(0,0)). neg(predecessor(0,1)). neg(predecessor(0,2)). neg(predecessor(0,3)). neg(predecessor(0,4)).
neg(predecessor(0,5)). neg(predecessor(0,6)). neg(predecessor(0,7)). neg(predecessor(0,8)). neg(predecessor(0,9)).
neg(predecessor(0,10)). neg(predecessor(1,1)). neg(predecessor(1,2)). neg(predecessor(1,3)). neg(predecessor(1,4)).
neg(predecessor(1,5)). neg(predecessor(1,6)). neg(predecessor(1,7)). neg(predecessor(1,8)). neg(predecessor(1,9)).
neg(predecessor(1,10)). neg(predecessor(2,0)). neg(predecessor(2,2)). neg(predecessor(2,3)). neg(predecessor(2,4)).
neg(predecessor(2,5)). neg(predecessor(2,6)). neg(predecessor(2,7)). neg(predecessor(2,8)). neg(predecessor(2,9)).
neg(predecessor(2,10)). neg(predecessor(3,0)). neg(predecessor(3,1)). neg(predecessor(3,3)). neg(predecessor(3,4)).
neg(predecessor(3,5)). neg(predecessor(3,6)). neg(predecessor(3,7)). neg(predecessor(3,8)). neg(predecessor(3,9)).
neg(predecessor(3,10)). neg(predecessor(4,0)). neg(predecessor(4,1)). neg(predecessor(4,2)). neg(predecessor(4,4)).
neg(predecessor(4,5)). neg(predecessor(4,6)). neg(predecessor(4,7)). neg(predecessor(4,8)). neg(predecessor(4,9)).
neg(predecessor(4,10)). neg(predecessor(5,0)). neg(predecessor(5,1)). neg(predecessor(5,2)). neg(predecessor(5,3)).
neg(predecessor(5,5)). neg(predecessor(5,6)). neg(predecessor(5,7)). neg(predecessor(5,8)). neg(predecessor(5,9)).
neg(predecessor(5,10)). neg(predecessor(6,0)). neg(predecessor(6,1)). neg(predecessor(6,2)). neg(predecessor(6,3)).
neg(predecessor(6,4)). neg(predecessor(6,6)). neg(predecessor(6,7)). neg(predecessor(6,8)). neg(predecessor(6,9)).
neg(predecessor(6,10)). neg(predecessor(7,0)). neg(predecessor(7,1)). neg(predecessor(7,2)). neg(predecessor(7,3)).
neg(predecessor(7,4)). neg(predecessor(7,5)). neg(predecessor(7,7)). neg(predecessor(7,8)). neg(predecessor(7,9)).
neg(predecessor(7,10)). neg(predecessor(8,0)). neg(predecessor(8,1)). neg(predecessor(8,2)). neg(predecessor(8,3)).
neg(predecessor(8,4)). neg(predecessor(8,5)). neg(predecessor(8,6)). neg(predecessor(8,8)). neg(predecessor(8,9)).
neg(predecessor(8,10)). neg(predecessor(9,0)). neg(predecessor(9,1)). neg(predecessor(9,2)). neg(predecessor(9,3)).
neg(predecessor(9,4)). neg(predecessor(9,5)). neg(predecessor(9,6)). neg(predecessor(9,7)). neg(predecessor(9,9)).
neg(predecessor(9,10)). neg(predecessor(10,0)). neg(predecessor(10,1)). neg(predecessor(10,2)). neg(predecessor(10,3)).
neg(predecessor(10,4)). neg(predecessor(10,5)). neg(predecessor(10,6)). neg(predecessor(10,7)). neg(predecessor(10,8)).
neg(predecessor(10,10)).
