//! Suites and keys, as handles for `hecate._crypto`.

use hecate_crypto::{
    Certificate, Claims, Error, Issued, OsRng, PublicKey, Role, SUITE_NAMES, SecretKey,
    SharedSuite, Signed,
};
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyDict};

use crate::InputError;

pyo3::create_exception!(hecate, InvalidSignature, PyException, "A signature does not verify.");
pyo3::create_exception!(
    hecate,
    InvalidCiphertext,
    PyValueError,
    "A ciphertext was altered, or was made for another key."
);
pyo3::create_exception!(
    hecate,
    InvalidCertificate,
    PyValueError,
    "A certificate is malformed, out of date, or not this authority's."
);

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    module.add("InvalidSignature", py.get_type::<InvalidSignature>())?;
    module.add("InvalidCiphertext", py.get_type::<InvalidCiphertext>())?;
    module.add("InvalidCertificate", py.get_type::<InvalidCertificate>())?;
    module.add("SUITE_NAMES", SUITE_NAMES)?;
    module.add_function(wrap_pyfunction!(certificate_claims, module)?)?;
    module.add_class::<NativeSuite>()?;
    module.add_class::<NativePublicKey>()?;
    module.add_class::<NativeSecretKey>()
}

/// The Python exception for a suite's error.
pub(crate) fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::InvalidSignature => InvalidSignature::new_err(message),
        Error::InvalidCiphertext => InvalidCiphertext::new_err(message),
        Error::InvalidCertificate => InvalidCertificate::new_err(message),
        _ => InputError::new_err(message),
    }
}

/// A suite. Every slow call lets other threads run.
#[pyclass(frozen, module = "hecate._native")]
pub(crate) struct NativeSuite(pub(crate) SharedSuite);

#[pyclass(frozen, module = "hecate._native")]
pub(crate) struct NativePublicKey(pub(crate) PublicKey);

#[pyclass(frozen, module = "hecate._native")]
pub(crate) struct NativeSecretKey(pub(crate) SecretKey);

fn detached<T: Send>(
    py: Python<'_>,
    work: impl Send + FnOnce() -> Result<T, Error>,
) -> PyResult<T> {
    py.detach(work).map_err(raise)
}

#[pymethods]
impl NativeSuite {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        hecate_crypto::suite(name).map(Self).map_err(raise)
    }

    fn info<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (info, facts) = (self.0.info(), PyDict::new(py));
        macro_rules! copy {
            ($($field:ident)*) => { $(facts.set_item(stringify!($field), &info.$field)?;)* };
        }
        copy!(name description security_bits weak note public_key_bytes signature_bytes);
        copy!(kem_key_bytes encapsulation_bytes certificate_bytes reply_bytes tag_bytes);
        Ok(facts)
    }

    fn generate_key(&self, py: Python<'_>) -> PyResult<NativeSecretKey> {
        detached(py, || self.0.generate_key(&mut OsRng)).map(NativeSecretKey)
    }

    fn generate_kem_key(&self, py: Python<'_>) -> PyResult<NativeSecretKey> {
        detached(py, || self.0.generate_kem_key(&mut OsRng)).map(NativeSecretKey)
    }

    fn load_public_key(&self, data: &[u8]) -> PyResult<NativePublicKey> {
        self.0.load_public_key(data).map(NativePublicKey).map_err(raise)
    }

    fn load_kem_key(&self, data: &[u8]) -> PyResult<NativePublicKey> {
        self.0.load_kem_key(data).map(NativePublicKey).map_err(raise)
    }

    fn load_secret_key(&self, py: Python<'_>, data: &[u8]) -> PyResult<NativeSecretKey> {
        detached(py, || self.0.load_secret_key(data)).map(NativeSecretKey)
    }

    fn export_secret_key(&self, py: Python<'_>, key: &NativeSecretKey) -> PyResult<Py<PyBytes>> {
        Ok(PyBytes::new(py, &self.0.export_secret_key(&key.0).map_err(raise)?).unbind())
    }

    fn precompute(&self, py: Python<'_>, key: &NativePublicKey) -> PyResult<NativePublicKey> {
        detached(py, || self.0.precompute(&key.0)).map(NativePublicKey)
    }

    fn sign(&self, py: Python<'_>, key: &NativeSecretKey, message: &[u8]) -> PyResult<Vec<u8>> {
        detached(py, || self.0.sign(&key.0, message, &mut OsRng))
    }

    fn verify(
        &self,
        py: Python<'_>,
        key: &NativePublicKey,
        message: &[u8],
        signature: &[u8],
    ) -> PyResult<()> {
        detached(py, || self.0.verify(&key.0, message, signature))
    }

    /// The places of the signatures that do not verify.
    fn verify_batch(
        &self,
        py: Python<'_>,
        batch: Vec<(Py<NativePublicKey>, PyBackedBytes, PyBackedBytes)>,
    ) -> Vec<usize> {
        py.detach(|| {
            let signed = batch.iter().map(|(key, message, signature)| Signed {
                key: &key.get().0,
                message,
                signature,
            });
            let verdicts = self.0.verify_batch(&signed.collect::<Vec<_>>());
            (0..verdicts.len()).filter(|&i| verdicts[i].is_err()).collect()
        })
    }

    fn encrypt(&self, py: Python<'_>, key: &NativePublicKey, message: &[u8]) -> PyResult<Vec<u8>> {
        detached(py, || self.0.encrypt(&key.0, message, &mut OsRng))
    }

    fn decrypt(&self, py: Python<'_>, key: &NativeSecretKey, data: &[u8]) -> PyResult<Vec<u8>> {
        detached(py, || self.0.decrypt(&key.0, data))
    }

    fn agree(
        &self,
        py: Python<'_>,
        key: &NativeSecretKey,
        peer: &NativePublicKey,
    ) -> PyResult<Py<PyBytes>> {
        Ok(PyBytes::new(py, &*detached(py, || self.0.agree(&key.0, &peer.0))?).unbind())
    }

    /// The certificate and the reply.
    fn issue_certificate(
        &self,
        py: Python<'_>,
        authority: &NativeSecretKey,
        request: &NativePublicKey,
        roadside: bool,
        validity: (u32, u32),
    ) -> PyResult<(Vec<u8>, Vec<u8>)> {
        let (not_before, not_after) = validity;
        let role = if roadside { Role::Roadside } else { Role::Vehicle };
        let issuer = Claims::issuer_id(authority.0.public_key());
        let claims = Claims { role, issuer, not_before, not_after, linkage: [0; 9] };
        let issue = || self.0.issue_certificate(&authority.0, &request.0, &claims, &mut OsRng);
        let issued = detached(py, issue)?;
        Ok((issued.certificate.as_bytes().to_vec(), issued.reply))
    }

    fn accept_certificate(
        &self,
        py: Python<'_>,
        authority: &NativePublicKey,
        request: &NativeSecretKey,
        certificate: &[u8],
        reply: &[u8],
    ) -> PyResult<NativeSecretKey> {
        let certificate = Certificate::from_bytes(certificate).map_err(raise)?;
        let issued = Issued { certificate, reply: reply.to_vec() };
        detached(py, || self.0.accept_certificate(&authority.0, &request.0, &issued))
            .map(NativeSecretKey)
    }

    fn extract_key(
        &self,
        py: Python<'_>,
        authority: &NativePublicKey,
        certificate: &[u8],
    ) -> PyResult<NativePublicKey> {
        detached(py, || self.0.extract_key(&authority.0, &Certificate::from_bytes(certificate)?))
            .map(NativePublicKey)
    }
}

#[pymethods]
impl NativePublicKey {
    fn __bytes__(&self) -> &[u8] {
        self.0.as_bytes()
    }

    fn issuer_id(&self) -> [u8; 8] {
        Claims::issuer_id(&self.0)
    }
}

#[pymethods]
impl NativeSecretKey {
    fn public_key(&self) -> NativePublicKey {
        NativePublicKey(self.0.public_key().clone())
    }
}

/// A certificate's claims and its digest.
#[pyfunction]
fn certificate_claims<'py>(py: Python<'py>, data: &[u8]) -> PyResult<Bound<'py, PyDict>> {
    let certificate = Certificate::from_bytes(data).map_err(raise)?;
    let (claims, facts) = (certificate.claims(), PyDict::new(py));
    facts.set_item("role", if claims.role == Role::Roadside { "roadside" } else { "vehicle" })?;
    facts.set_item("issuer", claims.issuer)?;
    facts.set_item("not_before", claims.not_before)?;
    facts.set_item("not_after", claims.not_after)?;
    facts.set_item("linkage", claims.linkage)?;
    facts.set_item("digest", certificate.digest())?;
    Ok(facts)
}
