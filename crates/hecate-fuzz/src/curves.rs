//! Compressed elements: whatever decodes has that one encoding, and is in the group.

use std::sync::{Arc, LazyLock};

use hecate_curves::any::Jacobian;
use hecate_curves::{g2, g3};
use hecate_groups::Primitives;

use crate::{choose, rng};

/// The named curves, and tiny ones of each genus, where the rare cases are common.
static CURVES: LazyLock<Vec<Jacobian>> = LazyLock::new(|| {
    let tiny = (1..=4).map(|genus| {
        let f = (0..=2 * genus + 1).map(|i| u32::from(i == 0 || i == 2 * genus + 1).into());
        Jacobian::new(13u32.into(), f).unwrap()
    });
    Jacobian::names().filter_map(Jacobian::named).chain(tiny).collect()
});

static GROUPS: LazyLock<Vec<Arc<dyn Primitives>>> =
    LazyLock::new(|| hecate_groups::NAMES.into_iter().filter_map(hecate_groups::group).collect());

/// The first byte chooses the curve. The tuned decoders must agree with the general one.
pub(crate) fn divisor(input: &[u8]) -> bool {
    let [curve, bytes @ ..] = input else { return false };
    let curve = choose(&CURVES, *curve);
    let decoded = curve.decompress(bytes).ok();
    if let Some(divisor) = &decoded {
        assert_eq!(divisor.compress(), bytes);
        let (u, v) = divisor.mumford();
        assert_eq!(&curve.divisor(&u, &v).unwrap(), divisor);
    }
    match (curve.name(), bytes.try_into()) {
        (Some("g2-gs127"), _) => {
            let tuned = g2::Divisor::from_bytes_vartime(bytes);
            assert_eq!(tuned.is_some(), decoded.is_some());
            assert!(tuned.is_none_or(|divisor| divisor.to_bytes_vartime() == bytes));
            if g2::Divisor::from_key_bytes_vartime(bytes).is_some() {
                assert_eq!(decoded.as_ref().and_then(|divisor| divisor.in_subgroup()), Some(true));
            }
        }
        (Some("g3-p127"), Ok(bytes)) => {
            assert_eq!(g3::Divisor::decompress_vartime(bytes).is_some(), decoded.is_some());
        }
        _ => {}
    }
    decoded.is_some()
}

pub(crate) fn divisor_seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (curve, i) in CURVES.iter().zip(0..) {
        let usual = curve.generator().unwrap_or_else(|| curve.random(&mut rng()));
        seeds.extend([curve.identity(), usual].map(|d| [vec![i], d.compress()].concat()));
    }
    seeds
}

/// The first byte chooses the group.
pub(crate) fn element(input: &[u8]) -> bool {
    let [group, bytes @ ..] = input else { return false };
    let group = choose(&GROUPS, *group);
    let Some(element) = group.decode(bytes) else { return false };
    assert_eq!(group.encode(&element), bytes);
    let opposite = group.mul(&group.last_scalar(), &element);
    assert_eq!(group.encode(&group.add(&opposite, &element)), group.encode(&group.mul_base(&[0])));
    true
}

pub(crate) fn element_seeds() -> Vec<Vec<u8>> {
    let seeds = GROUPS.iter().zip(0..).flat_map(|(group, i)| {
        [0, 1, 77].map(|k| [vec![i], group.encode(&group.mul_base(&[k]))].concat())
    });
    seeds.collect()
}
