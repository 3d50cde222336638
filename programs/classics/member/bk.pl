% Learn member_of(X,L): X is in the list L. cons(L,R) gives a list's rest, and value(L,X) its first item. Model-written,
% by benchmarks/classics.py.
cons(l0_0,l0_1). cons(l0_1,l0_2). cons(l0_2,l0_3). cons(l0_3,l0_4). cons(l0_4,0). cons(l1_0,l1_1). cons(l1_1,0).
cons(l2_0,l2_1). cons(l2_1,l2_2). cons(l2_2,l2_3). cons(l2_3,l2_4). cons(l2_4,l2_5). cons(l2_5,0). cons(l3_0,l3_1).
cons(l3_1,l3_2). cons(l3_2,0). cons(l4_0,l4_1). cons(l4_1,l4_2). cons(l4_2,l4_3). cons(l4_3,0).
value(l0_0,v6). value(l0_1,v4). value(l0_2,v7). value(l0_3,v0). value(l0_4,v3). value(l1_0,v7). value(l1_1,v0).
value(l2_0,v7). value(l2_1,v1). value(l2_2,v4). value(l2_3,v5). value(l2_4,v0). value(l2_5,v2). value(l3_0,v2).
value(l3_1,v6). value(l3_2,v4). value(l4_0,v1). value(l4_1,v2). value(l4_2,v0). value(l4_3,v7).
