% Learn adjacent_to_red(X): an edge leads from X to a red node. Model-written, by benchmarks/classics.py.
pos(adjacent_to_red(n13)). pos(adjacent_to_red(n15)). pos(adjacent_to_red(n16)). pos(adjacent_to_red(n18)).
pos(adjacent_to_red(n21)). pos(adjacent_to_red(n22)). pos(adjacent_to_red(n28)). pos(adjacent_to_red(n29)).
pos(adjacent_to_red(n32)). pos(adjacent_to_red(n33)). pos(adjacent_to_red(n34)). pos(adjacent_to_red(n6)).
pos(adjacent_to_red(n8)). pos(adjacent_to_red(n9)).
neg(adjacent_to_red(n0)). neg(adjacent_to_red(n1)). neg(adjacent_to_red(n10)). neg(adjacent_to_red(n11)).
neg(adjacent_to_red(n12)). neg(adjacent_to_red(n14)). neg(adjacent_to_red(n17)). neg(adjacent_to_red(n19)).
neg(adjacent_to_red(n2)). neg(adjacent_to_red(n20)). neg(adjacent_to_red(n23)). neg(adjacent_to_red(n24)).
neg(adjacent_to_red(n25)). neg(adjacent_to_red(n26)). neg(adjacent_to_red(n27)). neg(adjacent_to_red(n3)).
neg(adjacent_to_red(n30)). neg(adjacent_to_red(n31)). neg(adjacent_to_red(n35)). neg(adjacent_to_red(n4)).
neg(adjacent_to_red(n5)). neg(adjacent_to_red(n7)).
