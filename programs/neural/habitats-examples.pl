% Model-written: which animals live in the same element.
pos(lands(wolf)). pos(lands(horse)). pos(lands(zebra)). neg(lands(eagle)). neg(lands(trout)).
pos(may_meet(eagle, sparrow)). pos(may_meet(hawk, robin)). pos(may_meet(lark, eagle)). pos(may_meet(sparrow, hawk)).
pos(may_meet(trout, seal)). pos(may_meet(whale, salmon)). pos(may_meet(shark, trout)). pos(may_meet(seal, whale)).
pos(may_meet(wolf, deer)). pos(may_meet(lion, zebra)). pos(may_meet(horse, cow)). pos(may_meet(fox, rabbit)).
neg(may_meet(eagle, trout)). neg(may_meet(robin, whale)). neg(may_meet(lark, shark)). neg(may_meet(hawk, seal)).
neg(may_meet(sparrow, deer)). neg(may_meet(eagle, lion)). neg(may_meet(robin, cow)). neg(may_meet(hawk, fox)).
neg(may_meet(salmon, wolf)). neg(may_meet(shark, horse)). neg(may_meet(whale, rabbit)). neg(may_meet(seal, zebra)).
