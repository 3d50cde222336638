% A network learns to read digits, though it is only ever told the sum of two.
kan(digit_net, [X], Y, [0,1,2,3,4,5,6,7,8,9]) :: digit(X, Y).

sum(A, B, S) :- digit(A, X), digit(B, Y), S is X + Y.

% The same for two numbers of two digits each.
number(Tens, Ones, N) :- digit(Tens, X), digit(Ones, Y), N is 10 * X + Y.
sum(A1, A2, B1, B2, S) :- number(A1, A2, X), number(B1, B2, Y), S is X + Y.
