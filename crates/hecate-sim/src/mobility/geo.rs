//! Recognises longitude and latitude, which files do not label, and projects them to metres.

use super::Sample;
use super::records::Records;

/// WGS 84: the equatorial radius and the square of the eccentricity.
const RADIUS_M: f64 = 6_378_137.0;
const ECCENTRICITY_2: f64 = 6.694_379_990_14e-3;

/// Speeds cover about 1 m per unit of path in metres, and about 100,000 m per unit in degrees.
/// This lies between the two, so that speeds may be far off and still decide.
const METRES_PER_UNIT_DIVIDE: f64 = 300.0;
/// Without speeds: no traffic fits in a square of this many metres.
const SMALLEST_MAP: f64 = 2.0;

/// Projects the records, and `others` with them, if they are in degrees.
///
/// They land on the plane that touches the ellipsoid in their middle, which shortens a distance
/// by less than 0.02% within 100 km of there. The south-west corner becomes the origin.
pub(super) fn project_if_degrees(records: &mut Records, others: &mut [Sample]) {
    let points = || records.vehicles.iter().flat_map(|(_, list)| list).map(|record| &record.at);
    let points = || points().chain(others.iter());
    let Some(first) = points().next() else { return };
    if points().any(|point| point.x.abs() > 180.0 || point.y.abs() > 90.0) {
        return;
    }
    // Longitudes are counted from the first one, so a map may straddle the 180th meridian.
    let east_of_first = |x: f64| east_of(first.x, x);
    let (west, east) = range(points().map(|point| east_of_first(point.x)));
    let (south, north) = range(points().map(|point| point.y));
    if !are_degrees(records, (east - west).max(north - south)) {
        return;
    }
    let plane = Plane { longitude: first.x + (west + east) / 2.0, latitude: (south + north) / 2.0 };
    let left = range(points().map(|point| plane.project(point).0)).0;
    let bottom = range(points().map(|point| plane.project(point).1)).0;
    let points = records.vehicles.iter_mut().flat_map(|(_, list)| list);
    for point in points.map(|record| &mut record.at).chain(others) {
        let (x, y) = plane.project(point);
        (point.x, point.y) = (millimetres(x - left), millimetres(y - bottom));
    }
    records.warnings.push(format!(
        "Positions are longitude and latitude near {:.4}, {:.4}. They were projected to metres \
         east and north of the traffic's south-west corner.",
        plane.longitude, plane.latitude
    ));
}

fn are_degrees(records: &Records, extent: f64) -> bool {
    let (mut by_speed_m, mut path) = (0.0, 0.0);
    for (a, b) in records.pairs() {
        by_speed_m += a.speed.min(b.speed) * (b.at.t - a.at.t);
        path += a.at.distance(&Sample { x: a.at.x + east_of(a.at.x, b.at.x), ..b.at });
    }
    if by_speed_m > 0.0 && path > 0.0 {
        by_speed_m / path > METRES_PER_UNIT_DIVIDE && extent < 20.0
    } else {
        extent > 0.0 && extent < SMALLEST_MAP
    }
}

/// Degrees of longitude the short way round.
fn east_of(from: f64, to: f64) -> f64 {
    (to - from + 180.0).rem_euclid(360.0) - 180.0
}

fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
}

/// Rounding hides the last bits of the sine, which differ between platforms.
fn millimetres(metres: f64) -> f64 {
    (metres * 1e3).round() / 1e3
}

struct Plane {
    longitude: f64,
    latitude: f64,
}

impl Plane {
    /// East and north in the local frame, up to a constant.
    fn project(&self, point: &Sample) -> (f64, f64) {
        let (sin_lon, cos_lon) = (point.x - self.longitude).to_radians().sin_cos();
        let (sin_lat, cos_lat) = point.y.to_radians().sin_cos();
        let (sin_middle, cos_middle) = self.latitude.to_radians().sin_cos();
        let normal = RADIUS_M / (1.0 - ECCENTRICITY_2 * sin_lat * sin_lat).sqrt();
        let (from_axis, up_axis) = (normal * cos_lat, normal * (1.0 - ECCENTRICITY_2) * sin_lat);
        (from_axis * sin_lon, up_axis * cos_middle - from_axis * cos_lon * sin_middle)
    }
}
