% Learn list_length(L,N): the list L has N items. cons(L,R) gives a list's rest, and 0 is the empty list. Model-written,
% by benchmarks/classics.py.
pos(list_length(0,0)). pos(list_length(l0_0,3)). pos(list_length(l0_1,2)). pos(list_length(l0_2,1)).
pos(list_length(l1_0,2)). pos(list_length(l1_1,1)). pos(list_length(l2_0,6)). pos(list_length(l2_1,5)).
pos(list_length(l2_2,4)). pos(list_length(l2_3,3)). pos(list_length(l2_4,2)). pos(list_length(l2_5,1)).
pos(list_length(l3_0,4)). pos(list_length(l3_1,3)). pos(list_length(l3_2,2)). pos(list_length(l3_3,1)).
pos(list_length(l4_0,1)). pos(list_length(l5_0,5)). pos(list_length(l5_1,4)). pos(list_length(l5_2,3)).
pos(list_length(l5_3,2)). pos(list_length(l5_4,1)).
neg(list_length(0,1)). neg(list_length(0,2)). neg(list_length(0,3)). neg(list_length(0,4)). neg(list_length(0,5)).
neg(list_length(0,6)). neg(list_length(0,7)). neg(list_length(0,8)). neg(list_length(l0_0,2)). neg(list_length(l0_0,4)).
neg(list_length(l0_0,5)). neg(list_length(l0_0,6)). neg(list_length(l0_0,8)). neg(list_length(l0_1,0)).
neg(list_length(l0_1,1)). neg(list_length(l0_1,3)). neg(list_length(l0_1,4)). neg(list_length(l0_1,5)).
neg(list_length(l0_1,6)). neg(list_length(l0_1,7)). neg(list_length(l0_1,8)). neg(list_length(l0_2,0)).
neg(list_length(l0_2,2)). neg(list_length(l0_2,3)). neg(list_length(l0_2,4)). neg(list_length(l0_2,5)).
neg(list_length(l0_2,6)). neg(list_length(l0_2,7)). neg(list_length(l0_2,8)). neg(list_length(l1_0,0)).
neg(list_length(l1_0,1)). neg(list_length(l1_0,3)). neg(list_length(l1_0,5)). neg(list_length(l1_0,6)).
neg(list_length(l1_0,8)). neg(list_length(l1_1,0)). neg(list_length(l1_1,2)). neg(list_length(l1_1,3)).
neg(list_length(l1_1,4)). neg(list_length(l1_1,5)). neg(list_length(l1_1,6)). neg(list_length(l1_1,7)).
neg(list_length(l1_1,8)). neg(list_length(l2_0,0)). neg(list_length(l2_0,1)). neg(list_length(l2_0,2)).
neg(list_length(l2_0,3)). neg(list_length(l2_0,4)). neg(list_length(l2_0,5)). neg(list_length(l2_0,7)).
neg(list_length(l2_0,8)). neg(list_length(l2_1,0)). neg(list_length(l2_1,1)). neg(list_length(l2_1,2)).
neg(list_length(l2_1,3)). neg(list_length(l2_1,4)). neg(list_length(l2_1,6)). neg(list_length(l2_1,7)).
neg(list_length(l2_1,8)). neg(list_length(l2_2,0)). neg(list_length(l2_2,1)). neg(list_length(l2_2,2)).
neg(list_length(l2_2,5)). neg(list_length(l2_2,6)). neg(list_length(l2_2,8)). neg(list_length(l2_3,0)).
neg(list_length(l2_3,1)). neg(list_length(l2_3,2)). neg(list_length(l2_3,4)). neg(list_length(l2_3,5)).
neg(list_length(l2_3,6)). neg(list_length(l2_3,7)). neg(list_length(l2_3,8)). neg(list_length(l2_4,0)).
neg(list_length(l2_4,1)). neg(list_length(l2_4,3)). neg(list_length(l2_4,4)). neg(list_length(l2_4,5)).
neg(list_length(l2_4,6)). neg(list_length(l2_4,7)). neg(list_length(l2_4,8)). neg(list_length(l2_5,0)).
neg(list_length(l2_5,2)). neg(list_length(l2_5,3)). neg(list_length(l2_5,4)). neg(list_length(l2_5,5)).
neg(list_length(l2_5,6)). neg(list_length(l2_5,7)). neg(list_length(l2_5,8)). neg(list_length(l3_0,0)).
neg(list_length(l3_0,1)). neg(list_length(l3_0,2)). neg(list_length(l3_0,3)). neg(list_length(l3_0,5)).
neg(list_length(l3_0,6)). neg(list_length(l3_0,7)). neg(list_length(l3_0,8)). neg(list_length(l3_1,1)).
neg(list_length(l3_1,2)). neg(list_length(l3_1,4)). neg(list_length(l3_1,5)). neg(list_length(l3_1,6)).
neg(list_length(l3_2,0)). neg(list_length(l3_2,1)). neg(list_length(l3_2,3)). neg(list_length(l3_2,4)).
neg(list_length(l3_2,5)). neg(list_length(l3_2,6)). neg(list_length(l3_2,7)). neg(list_length(l3_2,8)).
neg(list_length(l3_3,0)). neg(list_length(l3_3,2)). neg(list_length(l3_3,3)). neg(list_length(l3_3,4)).
neg(list_length(l3_3,5)). neg(list_length(l3_3,6)). neg(list_length(l3_3,8)). neg(list_length(l4_0,0)).
neg(list_length(l4_0,2)). neg(list_length(l4_0,3)). neg(list_length(l4_0,4)). neg(list_length(l4_0,6)).
neg(list_length(l4_0,7)). neg(list_length(l4_0,8)). neg(list_length(l5_0,0)). neg(list_length(l5_0,1)).
neg(list_length(l5_0,2)). neg(list_length(l5_0,3)). neg(list_length(l5_0,4)). neg(list_length(l5_0,6)).
neg(list_length(l5_0,8)). neg(list_length(l5_1,0)). neg(list_length(l5_1,1)). neg(list_length(l5_1,2)).
neg(list_length(l5_1,3)). neg(list_length(l5_1,5)). neg(list_length(l5_1,6)). neg(list_length(l5_1,7)).
neg(list_length(l5_1,8)). neg(list_length(l5_2,0)). neg(list_length(l5_2,2)). neg(list_length(l5_2,4)).
neg(list_length(l5_2,5)). neg(list_length(l5_2,6)). neg(list_length(l5_2,7)). neg(list_length(l5_2,8)).
neg(list_length(l5_3,0)). neg(list_length(l5_3,1)). neg(list_length(l5_3,3)). neg(list_length(l5_3,4)).
neg(list_length(l5_3,5)). neg(list_length(l5_3,6)). neg(list_length(l5_3,7)). neg(list_length(l5_3,8)).
neg(list_length(l5_4,0)). neg(list_length(l5_4,2)). neg(list_length(l5_4,3)). neg(list_length(l5_4,4)).
neg(list_length(l5_4,5)). neg(list_length(l5_4,8)).
