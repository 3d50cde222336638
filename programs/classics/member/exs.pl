% Learn member_of(X,L): X is in the list L. cons(L,R) gives a list's rest, and value(L,X) its first item. Model-written,
% by benchmarks/classics.py.
pos(member_of(v0,l0_0)). pos(member_of(v0,l0_1)). pos(member_of(v0,l0_2)). pos(member_of(v0,l0_3)).
pos(member_of(v0,l1_0)). pos(member_of(v0,l1_1)). pos(member_of(v0,l2_0)). pos(member_of(v0,l2_1)).
pos(member_of(v0,l2_2)). pos(member_of(v0,l2_3)). pos(member_of(v0,l2_4)). pos(member_of(v0,l4_0)).
pos(member_of(v0,l4_1)). pos(member_of(v0,l4_2)). pos(member_of(v1,l2_0)). pos(member_of(v1,l2_1)).
pos(member_of(v1,l4_0)). pos(member_of(v2,l2_0)). pos(member_of(v2,l2_1)). pos(member_of(v2,l2_2)).
pos(member_of(v2,l2_3)). pos(member_of(v2,l2_4)). pos(member_of(v2,l2_5)). pos(member_of(v2,l3_0)).
pos(member_of(v2,l4_0)). pos(member_of(v2,l4_1)). pos(member_of(v3,l0_0)). pos(member_of(v3,l0_1)).
pos(member_of(v3,l0_2)). pos(member_of(v3,l0_3)). pos(member_of(v3,l0_4)). pos(member_of(v4,l0_0)).
pos(member_of(v4,l0_1)). pos(member_of(v4,l2_0)). pos(member_of(v4,l2_1)). pos(member_of(v4,l2_2)).
pos(member_of(v4,l3_0)). pos(member_of(v4,l3_1)). pos(member_of(v4,l3_2)). pos(member_of(v5,l2_0)).
pos(member_of(v5,l2_1)). pos(member_of(v5,l2_2)). pos(member_of(v5,l2_3)). pos(member_of(v6,l0_0)).
pos(member_of(v6,l3_0)). pos(member_of(v6,l3_1)). pos(member_of(v7,l0_0)). pos(member_of(v7,l0_1)).
pos(member_of(v7,l0_2)). pos(member_of(v7,l1_0)). pos(member_of(v7,l2_0)). pos(member_of(v7,l4_0)).
pos(member_of(v7,l4_1)). pos(member_of(v7,l4_2)). pos(member_of(v7,l4_3)).
neg(member_of(v0,l0_4)). neg(member_of(v0,l2_5)). neg(member_of(v0,l3_0)). neg(member_of(v0,l3_1)).
neg(member_of(v0,l3_2)). neg(member_of(v0,l4_3)). neg(member_of(v1,l0_0)). neg(member_of(v1,l0_1)).
neg(member_of(v1,l0_2)). neg(member_of(v1,l0_3)). neg(member_of(v1,l0_4)). neg(member_of(v1,l1_0)).
neg(member_of(v1,l1_1)). neg(member_of(v1,l2_2)). neg(member_of(v1,l2_3)). neg(member_of(v1,l2_4)).
neg(member_of(v1,l2_5)). neg(member_of(v1,l3_0)). neg(member_of(v1,l3_1)). neg(member_of(v1,l3_2)).
neg(member_of(v1,l4_1)). neg(member_of(v1,l4_2)). neg(member_of(v1,l4_3)). neg(member_of(v2,l0_0)).
neg(member_of(v2,l0_1)). neg(member_of(v2,l0_2)). neg(member_of(v2,l0_3)). neg(member_of(v2,l0_4)).
neg(member_of(v2,l1_0)). neg(member_of(v2,l1_1)). neg(member_of(v2,l3_1)). neg(member_of(v2,l3_2)).
neg(member_of(v2,l4_2)). neg(member_of(v2,l4_3)). neg(member_of(v3,l1_0)). neg(member_of(v3,l1_1)).
neg(member_of(v3,l2_0)). neg(member_of(v3,l2_1)). neg(member_of(v3,l2_2)). neg(member_of(v3,l2_3)).
neg(member_of(v3,l2_4)). neg(member_of(v3,l2_5)). neg(member_of(v3,l3_0)). neg(member_of(v3,l3_1)).
neg(member_of(v3,l3_2)). neg(member_of(v3,l4_0)). neg(member_of(v3,l4_1)). neg(member_of(v3,l4_2)).
neg(member_of(v3,l4_3)). neg(member_of(v4,l0_2)). neg(member_of(v4,l0_3)). neg(member_of(v4,l0_4)).
neg(member_of(v4,l1_0)). neg(member_of(v4,l1_1)). neg(member_of(v4,l2_3)). neg(member_of(v4,l2_4)).
neg(member_of(v4,l2_5)). neg(member_of(v4,l4_0)). neg(member_of(v4,l4_1)). neg(member_of(v4,l4_2)).
neg(member_of(v4,l4_3)). neg(member_of(v5,l0_0)). neg(member_of(v5,l0_1)). neg(member_of(v5,l0_2)).
neg(member_of(v5,l0_3)). neg(member_of(v5,l0_4)). neg(member_of(v5,l1_0)). neg(member_of(v5,l1_1)).
neg(member_of(v5,l2_4)). neg(member_of(v5,l2_5)). neg(member_of(v5,l3_0)). neg(member_of(v5,l3_1)).
neg(member_of(v5,l3_2)). neg(member_of(v5,l4_0)). neg(member_of(v5,l4_1)). neg(member_of(v5,l4_2)).
neg(member_of(v5,l4_3)). neg(member_of(v6,l0_1)). neg(member_of(v6,l0_2)). neg(member_of(v6,l0_3)).
neg(member_of(v6,l0_4)). neg(member_of(v6,l1_0)). neg(member_of(v6,l1_1)). neg(member_of(v6,l2_0)).
neg(member_of(v6,l2_1)). neg(member_of(v6,l2_2)). neg(member_of(v6,l2_3)). neg(member_of(v6,l2_4)).
neg(member_of(v6,l2_5)). neg(member_of(v6,l3_2)). neg(member_of(v6,l4_0)). neg(member_of(v6,l4_1)).
neg(member_of(v6,l4_2)). neg(member_of(v6,l4_3)). neg(member_of(v7,l0_3)). neg(member_of(v7,l0_4)).
neg(member_of(v7,l1_1)). neg(member_of(v7,l2_1)). neg(member_of(v7,l2_2)). neg(member_of(v7,l2_3)).
neg(member_of(v7,l2_4)). neg(member_of(v7,l2_5)). neg(member_of(v7,l3_0)). neg(member_of(v7,l3_1)).
neg(member_of(v7,l3_2)).
