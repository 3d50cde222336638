% Learn fizz(X): X is a multiple of 3. Model-written, by benchmarks/classics.py.
pos(fizz(0)). pos(fizz(3)). pos(fizz(6)). pos(fizz(9)). pos(fizz(12)). pos(fizz(15)). pos(fizz(18)). pos(fizz(21)).
pos(fizz(24)). pos(fizz(27)). pos(fizz(30)).
neg(fizz(1)). neg(fizz(2)). neg(fizz(4)). neg(fizz(5)). neg(fizz(7)). neg(fizz(8)). neg(fizz(10)). neg(fizz(11)).
neg(fizz(13)). neg(fizz(14)). neg(fizz(16)). neg(fizz(17)). neg(fizz(19)). neg(fizz(20)). neg(fizz(22)). neg(fizz(23)).
neg(fizz(25)). neg(fizz(26)). neg(fizz(28)). neg(fizz(29)). neg(fizz(31)).
