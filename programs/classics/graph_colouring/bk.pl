% Learn badly_coloured(X): an edge leads from X to a node of the same colour. Model-written, by benchmarks/classics.py.
edge(n0,n14). edge(n0,n39). edge(n0,n46). edge(n1,n20). edge(n1,n6). edge(n10,n30). edge(n11,n22). edge(n11,n29).
edge(n12,n20). edge(n12,n26). edge(n12,n3). edge(n13,n0). edge(n13,n28). edge(n13,n47). edge(n14,n47). edge(n16,n10).
edge(n18,n39). edge(n18,n9). edge(n19,n28). edge(n20,n27). edge(n21,n19). edge(n21,n46). edge(n22,n13). edge(n22,n25).
edge(n23,n33). edge(n23,n6). edge(n24,n11). edge(n24,n2). edge(n24,n21). edge(n25,n29). edge(n26,n16). edge(n28,n16).
edge(n28,n22). edge(n30,n24). edge(n32,n13). edge(n32,n33). edge(n33,n1). edge(n33,n20). edge(n33,n25). edge(n34,n30).
edge(n35,n1). edge(n35,n11). edge(n36,n20). edge(n37,n15). edge(n38,n10). edge(n38,n29). edge(n4,n46). edge(n40,n38).
edge(n40,n47). edge(n41,n28). edge(n41,n44). edge(n41,n8). edge(n42,n27). edge(n42,n29). edge(n43,n16). edge(n44,n10).
edge(n44,n7). edge(n44,n8). edge(n45,n0). edge(n46,n37). edge(n46,n5). edge(n47,n33). edge(n5,n3). edge(n5,n35).
edge(n5,n7). edge(n6,n38). edge(n6,n9). edge(n7,n4). edge(n7,n40). edge(n8,n17). edge(n9,n32). edge(n9,n34).
colour(n0,blue). colour(n1,red). colour(n10,red). colour(n11,green). colour(n12,green). colour(n13,red).
colour(n14,blue). colour(n15,red). colour(n16,red). colour(n17,blue). colour(n18,red). colour(n19,blue).
colour(n2,blue). colour(n20,green). colour(n21,blue). colour(n22,blue). colour(n23,green). colour(n24,blue).
colour(n25,blue). colour(n26,green). colour(n27,blue). colour(n28,green). colour(n29,red). colour(n3,red).
colour(n30,red). colour(n31,green). colour(n32,green). colour(n33,red). colour(n34,green). colour(n35,green).
colour(n36,green). colour(n37,red). colour(n38,red). colour(n39,red). colour(n4,red). colour(n40,green).
colour(n41,blue). colour(n42,red). colour(n43,blue). colour(n44,green). colour(n45,green). colour(n46,green).
colour(n47,blue). colour(n5,blue). colour(n6,green). colour(n7,blue). colour(n8,blue). colour(n9,green).
