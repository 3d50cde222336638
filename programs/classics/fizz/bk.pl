% Learn fizz(X): X is a multiple of 3. Model-written, by benchmarks/classics.py.
zero(0).
successor(0,1). successor(1,2). successor(2,3). successor(3,4). successor(4,5). successor(5,6). successor(6,7).
successor(7,8). successor(8,9). successor(9,10). successor(10,11). successor(11,12). successor(12,13). successor(13,14).
successor(14,15). successor(15,16). successor(16,17). successor(17,18). successor(18,19). successor(19,20).
successor(20,21). successor(21,22). successor(22,23). successor(23,24). successor(24,25). successor(25,26).
successor(26,27). successor(27,28). successor(28,29). successor(29,30). successor(30,31).
