% Learn adjacent_to_red(X): an edge leads from X to a red node. Model-written, by benchmarks/classics.py.
edge(n0,n13). edge(n1,n3). edge(n10,n32). edge(n11,n4). edge(n13,n1). edge(n13,n10). edge(n13,n35). edge(n14,n28).
edge(n15,n22). edge(n15,n8). edge(n16,n17). edge(n16,n2). edge(n16,n27). edge(n17,n5). edge(n18,n22). edge(n18,n26).
edge(n19,n1). edge(n19,n8). edge(n2,n3). edge(n20,n11). edge(n21,n14). edge(n21,n2). edge(n21,n23). edge(n22,n24).
edge(n22,n34). edge(n23,n16). edge(n23,n27). edge(n23,n29). edge(n26,n1). edge(n26,n19). edge(n28,n21). edge(n28,n32).
edge(n29,n17). edge(n29,n7). edge(n3,n4). edge(n30,n19). edge(n30,n25). edge(n30,n8). edge(n31,n13). edge(n32,n11).
edge(n32,n23). edge(n33,n9). edge(n34,n26). edge(n4,n13). edge(n4,n16). edge(n6,n15). edge(n6,n28). edge(n7,n16).
edge(n7,n20). edge(n8,n2). edge(n8,n23). edge(n8,n25). edge(n9,n24). edge(n9,n25).
colour(n0,blue). colour(n1,blue). colour(n10,red). colour(n11,blue). colour(n12,blue). colour(n13,green).
colour(n14,green). colour(n15,red). colour(n16,green). colour(n17,red). colour(n18,red). colour(n19,blue).
colour(n2,green). colour(n20,green). colour(n21,red). colour(n22,red). colour(n23,red). colour(n24,red).
colour(n25,blue). colour(n26,red). colour(n27,green). colour(n28,green). colour(n29,green). colour(n3,green).
colour(n30,green). colour(n31,blue). colour(n32,blue). colour(n33,blue). colour(n34,red). colour(n35,blue).
colour(n4,blue). colour(n5,blue). colour(n6,blue). colour(n7,blue). colour(n8,blue). colour(n9,red).
red(red).
