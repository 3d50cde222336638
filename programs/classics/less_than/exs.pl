% Learn less_than(X,Y): X is less than Y. Model-written, by benchmarks/classics.py.
pos(less_than(0,1)). pos(less_than(0,2)). pos(less_than(0,3)). pos(less_than(0,4)). pos(less_than(0,5)).
pos(less_than(0,6)). pos(less_than(0,7)). pos(less_than(0,8)). pos(less_than(0,9)). pos(less_than(0,10)).
pos(less_than(0,11)). pos(less_than(0,12)). pos(less_than(1,2)). pos(less_than(1,3)). pos(less_than(1,4)).
pos(less_than(1,5)). pos(less_than(1,6)). pos(less_than(1,7)). pos(less_than(1,8)). pos(less_than(1,9)).
pos(less_than(1,10)). pos(less_than(1,11)). pos(less_than(1,12)). pos(less_than(2,3)). pos(less_than(2,4)).
pos(less_than(2,5)). pos(less_than(2,6)). pos(less_than(2,7)). pos(less_than(2,8)). pos(less_than(2,9)).
pos(less_than(2,10)). pos(less_than(2,11)). pos(less_than(2,12)). pos(less_than(3,4)). pos(less_than(3,5)).
pos(less_than(3,6)). pos(less_than(3,7)). pos(less_than(3,8)). pos(less_than(3,9)). pos(less_than(3,10)).
pos(less_than(3,11)). pos(less_than(3,12)). pos(less_than(4,5)). pos(less_than(4,6)). pos(less_than(4,7)).
pos(less_than(4,8)). pos(less_than(4,9)). pos(less_than(4,10)). pos(less_than(4,11)). pos(less_than(4,12)).
pos(less_than(5,6)). pos(less_than(5,7)). pos(less_than(5,8)). pos(less_than(5,9)). pos(less_than(5,10)).
pos(less_than(5,11)). pos(less_than(5,12)). pos(less_than(6,7)). pos(less_than(6,8)). pos(less_than(6,9)).
pos(less_than(6,10)). pos(less_than(6,11)). pos(less_than(6,12)). pos(less_than(7,8)). pos(less_than(7,9)).
pos(less_than(7,10)). pos(less_than(7,11)). pos(less_than(7,12)). pos(less_than(8,9)). pos(less_than(8,10)).
pos(less_than(8,11)). pos(less_than(8,12)). pos(less_than(9,10)). pos(less_than(9,11)). pos(less_than(9,12)).
pos(less_than(10,11)). pos(less_than(10,12)). pos(less_than(11,12)).
neg(less_than(0,0)). neg(less_than(1,0)). neg(less_than(1,1)). neg(less_than(2,0)). neg(less_than(2,1)).
neg(less_than(2,2)). neg(less_than(3,0)). neg(less_than(3,1)). neg(less_than(3,2)). neg(less_than(3,3)).
neg(less_than(4,0)). neg(less_than(4,1)). neg(less_than(4,2)). neg(less_than(4,3)). neg(less_than(4,4)).
neg(less_than(5,0)). neg(less_than(5,1)). neg(less_than(5,2)). neg(less_than(5,3)). neg(less_than(5,4)).
neg(less_than(5,5)). neg(less_than(6,0)). neg(less_than(6,1)). neg(less_than(6,2)). neg(less_than(6,3)).
neg(less_than(6,4)). neg(less_than(6,5)). neg(less_than(6,6)). neg(less_than(7,0)). neg(less_than(7,1)).
neg(less_than(7,2)). neg(less_than(7,3)). neg(less_than(7,4)). neg(less_than(7,5)). neg(less_than(7,6)).
neg(less_than(7,7)). neg(less_than(8,0)). neg(less_than(8,1)). neg(less_than(8,2)). neg(less_than(8,3)).
neg(less_than(8,4)). neg(less_than(8,5)). neg(less_than(8,6)). neg(less_than(8,7)). neg(less_than(8,8)).
neg(less_than(9,0)). neg(less_than(9,1)). neg(less_than(9,2)). neg(less_than(9,3)). neg(less_than(9,4)).
neg(less_than(9,5)). neg(less_than(9,6)). neg(less_than(9,7)). neg(less_than(9,8)). neg(less_than(9,9)).
neg(less_than(10,0)). neg(less_than(10,1)). neg(less_than(10,2)). neg(less_than(10,3)). neg(less_than(10,4)).
neg(less_than(10,5)). neg(less_than(10,6)). neg(less_than(10,7)). neg(less_than(10,8)). neg(less_than(10,9)).
neg(less_than(10,10)). neg(less_than(11,0)). neg(less_than(11,1)). neg(less_than(11,2)). neg(less_than(11,3)).
neg(less_than(11,4)). neg(less_than(11,5)). neg(less_than(11,6)). neg(less_than(11,7)). neg(less_than(11,8)).
neg(less_than(11,9)). neg(less_than(11,10)). neg(less_than(11,11)). neg(less_than(12,0)). neg(less_than(12,1)).
neg(less_than(12,2)). neg(less_than(12,3)). neg(less_than(12,4)). neg(less_than(12,5)). neg(less_than(12,6)).
neg(less_than(12,7)). neg(less_than(12,8)). neg(less_than(12,9)). neg(less_than(12,10)). neg(less_than(12,11)).
neg(less_than(12,12)).
