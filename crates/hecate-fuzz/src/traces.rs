//! Traces: what is read stays within the stated limits, and what is refused names its file.

use hecate_sim::mobility::{MAX_COORDINATE_M, MAX_DURATION_S, Trace};

use crate::with_file;

const NS2: &str = r#"# two vehicles
$node_(0) set X_ 10.0
$node_(0) set Y_ 20.5
$node_(0) set Z_ 0
$node_(1) set X_ 1e2
$node_(1) set Y_ -3
$ns_ at 0.0 "$node_(0) setdest 50.0 20.5 10.0"
$ns_ at 1.5 "$node_(1) setdest 0 0 2.5"
$ns_ at 2.0 "$node_(0) setdest 60.0 40.0 0.0"
$ns_ at 3.0 "$node_(1) set X_ 7"
$ns_ at 4.0 "$god_ set-dist 0 1 2"
"#;

const FCD: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- <fcd-output.geo value="false"/> -->
<fcd-export>
  <timestep time="0.00"><vehicle id="a" x="7.1001" y="50.7001" speed="3" angle="90"/></timestep>
  <timestep time="1.00">
    <vehicle id="a" x="7.1002" y="50.7001"/><vehicle id="b&amp;" x="7.1" y="50.7"/><person id="p" x="1" y="2"/>
  </timestep>
  <timestep time="2.00"/>
  <timestep time="3.00"><vehicle id="a" x="7.1003" y="50.7002"/></timestep>
</fcd-export>
"#;

pub(crate) fn run(bytes: &[u8]) -> bool {
    with_file(bytes, |path| match Trace::read(path) {
        Ok(trace) => {
            let facts = trace.facts();
            assert!((1..=facts.vehicles).contains(&facts.peak_present));
            assert!((0.0..=MAX_DURATION_S).contains(&(facts.end_s - facts.start_s)));
            let sides = [facts.width_m, facts.height_m];
            assert!(sides.iter().all(|side| (0.0..=2.0 * MAX_COORDINATE_M).contains(side)));
            true
        }
        Err(error) => {
            assert!(error.to_string().starts_with(path.to_str().unwrap()), "{error}");
            false
        }
    })
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let wide = ["\u{feff}", NS2].concat().encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![NS2.into(), FCD.into(), FCD.replace("false", "true").into(), wide]
}
