% Model-written: the one-way flights of an imaginary airline.
flight(oslo, bern).
flight(bern, rome).
flight(rome, tunis).
flight(tunis, cairo).
flight(bern, porto).
flight(riga, oslo).
flight(lima, quito).
flight(quito, bogota).
