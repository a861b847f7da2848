//! NIST P-256 as a group, over AWS-LC.
