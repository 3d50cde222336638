% Learn two_children(X): edges lead from X to at least two nodes. neq(X,Y) says that two nodes differ. Model-written, by
% benchmarks/classics.py.
edge(n0,n13). edge(n0,n3). edge(n0,n9). edge(n1,n9). edge(n11,n7). edge(n12,n11). edge(n13,n12). edge(n13,n14).
edge(n14,n10). edge(n14,n6). edge(n14,n7). edge(n15,n17). edge(n15,n9). edge(n16,n3). edge(n2,n11). edge(n2,n14).
edge(n3,n1). edge(n3,n8). edge(n4,n3). edge(n5,n14). edge(n6,n10). edge(n6,n17). edge(n6,n9). edge(n8,n0). edge(n8,n9).
edge(n9,n11). edge(n9,n17).
neq(n0,n1). neq(n0,n10). neq(n0,n11). neq(n0,n12). neq(n0,n13). neq(n0,n14). neq(n0,n15). neq(n0,n16). neq(n0,n17).
neq(n0,n2). neq(n0,n3). neq(n0,n4). neq(n0,n5). neq(n0,n6). neq(n0,n7). neq(n0,n8). neq(n0,n9). neq(n1,n0). neq(n1,n10).
neq(n1,n11). neq(n1,n12). neq(n1,n13). neq(n1,n14). neq(n1,n15). neq(n1,n16). neq(n1,n17). neq(n1,n2). neq(n1,n3).
neq(n1,n4). neq(n1,n5). neq(n1,n6). neq(n1,n7). neq(n1,n8). neq(n1,n9). neq(n10,n0). neq(n10,n1). neq(n10,n11).
neq(n10,n12). neq(n10,n13). neq(n10,n14). neq(n10,n15). neq(n10,n16). neq(n10,n17). neq(n10,n2). neq(n10,n3).
neq(n10,n4). neq(n10,n5). neq(n10,n6). neq(n10,n7). neq(n10,n8). neq(n10,n9). neq(n11,n0). neq(n11,n1). neq(n11,n10).
neq(n11,n12). neq(n11,n13). neq(n11,n14). neq(n11,n15). neq(n11,n16). neq(n11,n17). neq(n11,n2). neq(n11,n3).
neq(n11,n4). neq(n11,n5). neq(n11,n6). neq(n11,n7). neq(n11,n8). neq(n11,n9). neq(n12,n0). neq(n12,n1). neq(n12,n10).
neq(n12,n11). neq(n12,n13). neq(n12,n14). neq(n12,n15). neq(n12,n16). neq(n12,n17). neq(n12,n2). neq(n12,n3).
neq(n12,n4). neq(n12,n5). neq(n12,n6). neq(n12,n7). neq(n12,n8). neq(n12,n9). neq(n13,n0). neq(n13,n1). neq(n13,n10).
neq(n13,n11). neq(n13,n12). neq(n13,n14). neq(n13,n15). neq(n13,n16). neq(n13,n17). neq(n13,n2). neq(n13,n3).
neq(n13,n4). neq(n13,n5). neq(n13,n6). neq(n13,n7). neq(n13,n8). neq(n13,n9). neq(n14,n0). neq(n14,n1). neq(n14,n10).
neq(n14,n11). neq(n14,n12). neq(n14,n13). neq(n14,n15). neq(n14,n16). neq(n14,n17). neq(n14,n2). neq(n14,n3).
neq(n14,n4). neq(n14,n5). neq(n14,n6). neq(n14,n7). neq(n14,n8). neq(n14,n9). neq(n15,n0). neq(n15,n1). neq(n15,n10).
neq(n15,n11). neq(n15,n12). neq(n15,n13). neq(n15,n14). neq(n15,n16). neq(n15,n17). neq(n15,n2). neq(n15,n3).
neq(n15,n4). neq(n15,n5). neq(n15,n6). neq(n15,n7). neq(n15,n8). neq(n15,n9). neq(n16,n0). neq(n16,n1). neq(n16,n10).
neq(n16,n11). neq(n16,n12). neq(n16,n13). neq(n16,n14). neq(n16,n15). neq(n16,n17). neq(n16,n2). neq(n16,n3).
neq(n16,n4). neq(n16,n5). neq(n16,n6). neq(n16,n7). neq(n16,n8). neq(n16,n9). neq(n17,n0). neq(n17,n1). neq(n17,n10).
neq(n17,n11). neq(n17,n12). neq(n17,n13). neq(n17,n14). neq(n17,n15). neq(n17,n16). neq(n17,n2). neq(n17,n3).
neq(n17,n4). neq(n17,n5). neq(n17,n6). neq(n17,n7). neq(n17,n8). neq(n17,n9). neq(n2,n0). neq(n2,n1). neq(n2,n10).
neq(n2,n11). neq(n2,n12). neq(n2,n13). neq(n2,n14). neq(n2,n15). neq(n2,n16). neq(n2,n17). neq(n2,n3). neq(n2,n4).
neq(n2,n5). neq(n2,n6). neq(n2,n7). neq(n2,n8). neq(n2,n9). neq(n3,n0). neq(n3,n1). neq(n3,n10). neq(n3,n11).
neq(n3,n12). neq(n3,n13). neq(n3,n14). neq(n3,n15). neq(n3,n16). neq(n3,n17). neq(n3,n2). neq(n3,n4). neq(n3,n5).
neq(n3,n6). neq(n3,n7). neq(n3,n8). neq(n3,n9). neq(n4,n0). neq(n4,n1). neq(n4,n10). neq(n4,n11). neq(n4,n12).
neq(n4,n13). neq(n4,n14). neq(n4,n15). neq(n4,n16). neq(n4,n17). neq(n4,n2). neq(n4,n3). neq(n4,n5). neq(n4,n6).
neq(n4,n7). neq(n4,n8). neq(n4,n9). neq(n5,n0). neq(n5,n1). neq(n5,n10). neq(n5,n11). neq(n5,n12). neq(n5,n13).
neq(n5,n14). neq(n5,n15). neq(n5,n16). neq(n5,n17). neq(n5,n2). neq(n5,n3). neq(n5,n4). neq(n5,n6). neq(n5,n7).
neq(n5,n8). neq(n5,n9). neq(n6,n0). neq(n6,n1). neq(n6,n10). neq(n6,n11). neq(n6,n12). neq(n6,n13). neq(n6,n14).
neq(n6,n15). neq(n6,n16). neq(n6,n17). neq(n6,n2). neq(n6,n3). neq(n6,n4). neq(n6,n5). neq(n6,n7). neq(n6,n8).
neq(n6,n9). neq(n7,n0). neq(n7,n1). neq(n7,n10). neq(n7,n11). neq(n7,n12). neq(n7,n13). neq(n7,n14). neq(n7,n15).
neq(n7,n16). neq(n7,n17). neq(n7,n2). neq(n7,n3). neq(n7,n4). neq(n7,n5). neq(n7,n6). neq(n7,n8). neq(n7,n9).
neq(n8,n0). neq(n8,n1). neq(n8,n10). neq(n8,n11). neq(n8,n12). neq(n8,n13). neq(n8,n14). neq(n8,n15). neq(n8,n16).
neq(n8,n17). neq(n8,n2). neq(n8,n3). neq(n8,n4). neq(n8,n5). neq(n8,n6). neq(n8,n7). neq(n8,n9). neq(n9,n0). neq(n9,n1).
neq(n9,n10). neq(n9,n11). neq(n9,n12). neq(n9,n13). neq(n9,n14). neq(n9,n15). neq(n9,n16). neq(n9,n17). neq(n9,n2).
neq(n9,n3). neq(n9,n4). neq(n9,n5). neq(n9,n6). neq(n9,n7). neq(n9,n8).
