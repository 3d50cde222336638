% Learn list_length(L,N): the list L has N items. cons(L,R) gives a list's rest, and 0 is the empty list. Model-written,
% by benchmarks/classics.py.
cons(l0_0,l0_1). cons(l0_1,l0_2). cons(l0_2,0). cons(l1_0,l1_1). cons(l1_1,0). cons(l2_0,l2_1). cons(l2_1,l2_2).
cons(l2_2,l2_3). cons(l2_3,l2_4). cons(l2_4,l2_5). cons(l2_5,0). cons(l3_0,l3_1). cons(l3_1,l3_2). cons(l3_2,l3_3).
cons(l3_3,0). cons(l4_0,0). cons(l5_0,l5_1). cons(l5_1,l5_2). cons(l5_2,l5_3). cons(l5_3,l5_4). cons(l5_4,0).
zero(0).
successor(0,1). successor(1,2). successor(2,3). successor(3,4). successor(4,5). successor(5,6). successor(6,7).
successor(7,8).
