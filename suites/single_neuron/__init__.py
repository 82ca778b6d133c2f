"""The cases, hints, right answers and known mistakes of the assignment `single-neuron`."""
