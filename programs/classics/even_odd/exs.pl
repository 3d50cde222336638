% Learn even(X) and odd(X), each through the other. Model-written, by benchmarks/classics.py.
pos(even(0)). pos(even(2)). pos(even(4)). pos(even(6)). pos(even(8)). pos(even(10)). pos(even(12)). pos(even(14)).
pos(even(16)). pos(even(18)).
pos(odd(1)). pos(odd(3)). pos(odd(5)). pos(odd(7)). pos(odd(9)). pos(odd(11)). pos(odd(13)). pos(odd(15)). pos(odd(17)).
neg(even(1)). neg(even(3)). neg(even(5)). neg(even(7)). neg(even(9)). neg(even(11)). neg(even(13)). neg(even(15)).
neg(even(17)).
neg(odd(0)). neg(odd(2)). neg(odd(4)). neg(odd(6)). neg(odd(8)). neg(odd(10)). neg(odd(12)). neg(odd(14)). neg(odd(16)).
neg(odd(18)).
