//! Times the suites and their peers, interleaved in one run.
