% Learn cyclic(X): a path leads from X back to X. Model-written, by benchmarks/classics.py.
edge(n0,n3). edge(n1,n32). edge(n11,n2). edge(n12,n47). edge(n12,n48). edge(n13,n26). edge(n14,n7). edge(n15,n16).
edge(n16,n0). edge(n16,n9). edge(n17,n14). edge(n17,n38). edge(n18,n23). edge(n18,n44). edge(n2,n22). edge(n20,n44).
edge(n22,n27). edge(n23,n18). edge(n23,n46). edge(n24,n31). edge(n24,n48). edge(n25,n34). edge(n26,n19). edge(n27,n24).
edge(n28,n52). edge(n29,n28). edge(n3,n15). edge(n30,n49). edge(n31,n17). edge(n32,n4). edge(n33,n39). edge(n34,n41).
edge(n38,n1). edge(n4,n17). edge(n40,n11). edge(n41,n33). edge(n42,n13). edge(n43,n29). edge(n43,n8). edge(n44,n43).
edge(n45,n12). edge(n47,n45). edge(n48,n40). edge(n49,n6). edge(n5,n23). edge(n50,n35). edge(n50,n36). edge(n51,n10).
edge(n51,n42). edge(n52,n20). edge(n53,n37). edge(n6,n45). edge(n7,n3). edge(n8,n50). edge(n9,n25). edge(n9,n53).
