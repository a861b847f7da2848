//! Where the vehicles are: traces, their readers and generated traffic.
