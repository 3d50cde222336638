% Learn even(X), with no examples of odd numbers as such. Model-written, by benchmarks/classics.py.
zero(0).
successor(0,1). successor(1,2). successor(2,3). successor(3,4). successor(4,5). successor(5,6). successor(6,7).
successor(7,8). successor(8,9). successor(9,10). successor(10,11). successor(11,12). successor(12,13). successor(13,14).
successor(14,15). successor(15,16). successor(16,17). successor(17,18). successor(18,19).
