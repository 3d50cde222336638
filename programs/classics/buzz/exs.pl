% Learn buzz(X): X is a multiple of 5. Model-written, by benchmarks/classics.py.
pos(buzz(0)). pos(buzz(5)). pos(buzz(10)). pos(buzz(15)). pos(buzz(20)). pos(buzz(25)). pos(buzz(30)). pos(buzz(35)).
pos(buzz(40)).
neg(buzz(1)). neg(buzz(2)). neg(buzz(3)). neg(buzz(4)). neg(buzz(6)). neg(buzz(7)). neg(buzz(8)). neg(buzz(9)).
neg(buzz(11)). neg(buzz(12)). neg(buzz(13)). neg(buzz(14)). neg(buzz(16)). neg(buzz(17)). neg(buzz(18)). neg(buzz(19)).
neg(buzz(21)). neg(buzz(22)). neg(buzz(23)). neg(buzz(24)). neg(buzz(26)). neg(buzz(27)). neg(buzz(28)). neg(buzz(29)).
neg(buzz(31)). neg(buzz(32)). neg(buzz(33)). neg(buzz(34)). neg(buzz(36)). neg(buzz(37)). neg(buzz(38)). neg(buzz(39)).
