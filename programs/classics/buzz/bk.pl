% Learn buzz(X): X is a multiple of 5. Model-written, by benchmarks/classics.py.
zero(0).
successor(0,1). successor(1,2). successor(2,3). successor(3,4). successor(4,5). successor(5,6). successor(6,7).
successor(7,8). successor(8,9). successor(9,10). successor(10,11). successor(11,12). successor(12,13). successor(13,14).
successor(14,15). successor(15,16). successor(16,17). successor(17,18). successor(18,19). successor(19,20).
successor(20,21). successor(21,22). successor(22,23). successor(23,24). successor(24,25). successor(25,26).
successor(26,27). successor(27,28). successor(28,29). successor(29,30). successor(30,31). successor(31,32).
successor(32,33). successor(33,34). successor(34,35). successor(35,36). successor(36,37). successor(37,38).
successor(38,39). successor(39,40).
plus_two(0,2). plus_two(1,3). plus_two(2,4). plus_two(3,5). plus_two(4,6). plus_two(5,7). plus_two(6,8). plus_two(7,9).
plus_two(8,10). plus_two(9,11). plus_two(10,12). plus_two(11,13). plus_two(12,14). plus_two(13,15). plus_two(14,16).
plus_two(15,17). plus_two(16,18). plus_two(17,19). plus_two(18,20). plus_two(19,21). plus_two(20,22). plus_two(21,23).
plus_two(22,24). plus_two(23,25). plus_two(24,26). plus_two(25,27). plus_two(26,28). plus_two(27,29). plus_two(28,30).
plus_two(29,31). plus_two(30,32). plus_two(31,33). plus_two(32,34). plus_two(33,35). plus_two(34,36). plus_two(35,37).
plus_two(36,38). plus_two(37,39). plus_two(38,40).
plus_three(0,3). plus_three(1,4). plus_three(2,5). plus_three(3,6). plus_three(4,7). plus_three(5,8). plus_three(6,9).
plus_three(7,10). plus_three(8,11). plus_three(9,12). plus_three(10,13). plus_three(11,14). plus_three(12,15).
plus_three(13,16). plus_three(14,17). plus_three(15,18). plus_three(16,19). plus_three(17,20). plus_three(18,21).
plus_three(19,22). plus_three(20,23). plus_three(21,24). plus_three(22,25). plus_three(23,26). plus_three(24,27).
plus_three(25,28). plus_three(26,29). plus_three(27,30). plus_three(28,31). plus_three(29,32). plus_three(30,33).
plus_three(31,34). plus_three(32,35). plus_three(33,36). plus_three(34,37). plus_three(35,38). plus_three(36,39).
plus_three(37,40).
