//! Ownership of AWS-LC's objects, and its ways of reporting failure.

use std::ffi::c_int;
use std::ptr::{self, NonNull};
use std::sync::Once;

use aws_lc_sys as lc;

/// A type that AWS-LC allocates. It wipes whatever it frees.
pub(crate) trait Object {
    const FREE: unsafe extern "C" fn(*mut Self);
}

impl Object for lc::BIGNUM {
    const FREE: unsafe extern "C" fn(*mut Self) = lc::BN_clear_free;
}

impl Object for lc::EC_POINT {
    const FREE: unsafe extern "C" fn(*mut Self) = lc::EC_POINT_clear_free;
}

impl Object for lc::EC_KEY {
    const FREE: unsafe extern "C" fn(*mut Self) = lc::EC_KEY_free;
}

impl Object for lc::ECDSA_SIG {
    const FREE: unsafe extern "C" fn(*mut Self) = lc::ECDSA_SIG_free;
}

/// The only owner of a live object.
pub(crate) struct Owned<T: Object>(NonNull<T>);

// SAFETY: these objects are tied to no thread, and AWS-LC writes to them only through `*mut`
// pointers, which need `&mut self` here.
unsafe impl<T: Object> Send for Owned<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Object> Sync for Owned<T> {}

impl<T: Object> Owned<T> {
    /// # Safety
    ///
    /// The pointer is null, or is to an object of AWS-LC's that nothing else owns.
    pub(crate) unsafe fn new(pointer: *mut T) -> Self {
        Self(NonNull::new(pointer).expect("AWS-LC is out of memory"))
    }

    pub(crate) fn get(&self) -> *const T {
        self.0.as_ptr()
    }

    pub(crate) fn get_mut(&mut self) -> *mut T {
        self.0.as_ptr()
    }

    /// Gives up ownership, to a function that takes it.
    pub(crate) fn release(self) -> *mut T {
        std::mem::ManuallyDrop::new(self).0.as_ptr()
    }
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the object is live and this is its only owner.
        unsafe { T::FREE(self.0.as_ptr()) }
    }
}

/// The curve, which is static.
pub(crate) fn curve() -> *const lc::EC_GROUP {
    static DETECT_PROCESSOR: Once = Once::new();
    DETECT_PROCESSOR.call_once(lc::init);
    // SAFETY: it has no preconditions.
    unsafe { lc::EC_group_p256() }
}

/// A number of the full width, so that leading zeros do not show in the timing.
pub(crate) fn number(bytes: &[u8; 32]) -> Owned<lc::BIGNUM> {
    // SAFETY: the pointer and the length are one array's, and a null target asks for a new number.
    unsafe { Owned::new(lc::BN_bin2bn(bytes.as_ptr(), bytes.len(), ptr::null_mut())) }
}

/// Whether a call succeeded. A failure's entries are taken off the thread's queue of errors.
pub(crate) fn succeeded(status: c_int) -> bool {
    if status != 1 {
        // SAFETY: it has no preconditions.
        unsafe { lc::ERR_clear_error() };
    }
    status == 1
}

/// For calls that can fail only for want of memory.
pub(crate) fn must(status: c_int) {
    assert!(succeeded(status), "AWS-LC is out of memory");
}
