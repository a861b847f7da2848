\\ Prints the constants of crates/hecate-curves/src/g3/endomorphism.rs: gp -q FILE
p = 2^127 - 1485;
n = 0x200000000000000057aa0db77df2f9d4a0db6841b13208666d48b73ef05c13f756ca5021b40296edca6ff24ce4819b5b;
\\ The map (x, y) -> (w x, y) multiplies every divisor by lambda.
w = 9057042171759907739368176833533431980;
lambda = 3946705083721716578259667534335133642989802803887626833351076825431664795220307546955152437325400230377081912644793;

\\ The ideal (n, zeta - lambda) is principal, and a shortest vector under the trace form generates it.
ideal = matid(6); ideal[1, 1] = n;
for(i = 2, 6, ideal[1, i] = -lift(Mod(lambda, n)^(i - 1)));
form = 7 * matid(6) - matrix(6, 6, i, j, 1);
kernel = Mod(Polrev((ideal * qflllgram(ideal~ * form * ideal))[, 1]), polcyclo(7));
if(norm(kernel) != n, error("the shortest vector does not generate the ideal"));

\\ Seven coordinates, shifted so that the least is zero.
coordinates(a) = my(v = Vecrev(lift(a), 7)); v - vector(7, i, vecmin(v));
print("ROOTS ", vector(7, i, lift(Mod(w, p)^(i - 1))));
print("KERNEL"); foreach(coordinates(kernel), c, printf("%#x\n", c));
print("RECIPROCAL"); foreach(coordinates(2^384 / kernel), c, printf("%#x\n", round(c)));
quit
