//! A suite written in Python. `hecate.own._adapter` is the other half.

use hecate_crypto::{
    Certificate, Claims, CryptoRng, Error, Issued, PublicKey, SecretKey, SharedSecret, SharedSuite,
    Suite, SuiteInfo,
};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;

use super::cause;

/// Signatures and certificates from Python; hashing and ciphers from `base`; encapsulation from
/// either.
pub(super) struct PythonSuite {
    adapter: Py<PyAny>,
    base: SharedSuite,
    own_kem: bool,
    info: SuiteInfo,
}

/// The material of a key: whatever the Python suite makes of it.
struct Object(Py<PyAny>);

/// A public key's encoding and object.
type Public = (Vec<u8>, Py<PyAny>);

impl PythonSuite {
    pub(super) fn new(adapter: &Bound<'_, PyAny>, base: SharedSuite) -> PyResult<Self> {
        let (facts, mut info) = (adapter.getattr("facts")?, base.info().clone());
        macro_rules! copy {
            ($($field:ident)*) => { $(
                if facts.contains(stringify!($field))? {
                    info.$field = facts.get_item(stringify!($field))?.extract()?;
                }
            )* };
        }
        copy!(name description security_bits weak note public_key_bytes signature_bytes);
        copy!(kem_key_bytes encapsulation_bytes certificate_bytes reply_bytes);
        let own_kem = facts.contains("kem_key_bytes")?;
        Ok(Self { adapter: adapter.clone().unbind(), base, own_kem, info })
    }

    /// Calls the adapter, which answers `None` to refuse its input.
    fn call<T>(
        &self,
        operation: &str,
        arguments: impl for<'py> PyCallArgs<'py>,
        refusal: Error,
    ) -> Result<T, Error>
    where
        T: for<'a, 'py> FromPyObject<'a, 'py, Error = PyErr>,
    {
        Python::attach(|py| {
            let answer = self.adapter.bind(py).call_method1(operation, arguments);
            let answer = answer.and_then(|answer| answer.extract::<Option<T>>());
            answer.map_err(|error| Error::External(cause(py, &error)))?.ok_or(refusal)
        })
    }
}

fn public((bytes, object): Public) -> PublicKey {
    PublicKey::new(&bytes, Object(object))
}

fn secret((object, half): (Py<PyAny>, Public)) -> SecretKey {
    SecretKey::new(public(half), Object(object))
}

fn object(material: Option<&Object>) -> Result<&Py<PyAny>, Error> {
    material.map(|Object(object)| object).ok_or(Error::WrongKey)
}

impl Suite for PythonSuite {
    fn info(&self) -> &SuiteInfo {
        &self.info
    }

    fn generate_key(&self, rng: &mut dyn CryptoRng) -> Result<SecretKey, Error> {
        self.call("generate_key", (rng.next_u64(),), Error::Randomness).map(secret)
    }

    fn load_public_key(&self, bytes: &[u8]) -> Result<PublicKey, Error> {
        self.call("load_public_key", (bytes,), Error::InvalidKey).map(public)
    }

    fn sign(
        &self,
        key: &SecretKey,
        message: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        self.call("sign", (rng.next_u64(), object(key.material())?, message), Error::WrongKey)
    }

    fn verify(&self, key: &PublicKey, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        let arguments = (object(key.material())?, message, signature);
        self.call::<bool>("verify", arguments, Error::InvalidSignature).map(drop)
    }

    fn generate_kem_key(&self, rng: &mut dyn CryptoRng) -> Result<SecretKey, Error> {
        if !self.own_kem {
            return self.base.generate_kem_key(rng);
        }
        self.call("generate_kem_key", (rng.next_u64(),), Error::Randomness).map(secret)
    }

    fn load_kem_key(&self, bytes: &[u8]) -> Result<PublicKey, Error> {
        if !self.own_kem {
            return self.base.load_kem_key(bytes);
        }
        self.call("load_kem_key", (bytes,), Error::InvalidKey).map(public)
    }

    fn encapsulate(
        &self,
        key: &PublicKey,
        rng: &mut dyn CryptoRng,
    ) -> Result<(SharedSecret, Vec<u8>), Error> {
        if !self.own_kem {
            return self.base.encapsulate(key, rng);
        }
        let arguments = (rng.next_u64(), object(key.material())?);
        let (shared, encapsulation): ([u8; 32], _) =
            self.call("encapsulate", arguments, Error::InvalidKey)?;
        Ok((shared.into(), encapsulation))
    }

    fn decapsulate(&self, key: &SecretKey, encapsulation: &[u8]) -> Result<SharedSecret, Error> {
        if !self.own_kem {
            return self.base.decapsulate(key, encapsulation);
        }
        let arguments = (object(key.material())?, encapsulation);
        self.call::<[u8; 32]>("decapsulate", arguments, Error::InvalidCiphertext).map(Into::into)
    }

    fn issue_certificate(
        &self,
        authority: &SecretKey,
        request: &PublicKey,
        claims: &Claims,
        rng: &mut dyn CryptoRng,
    ) -> Result<Issued, Error> {
        let arguments =
            (rng.next_u64(), object(authority.material())?, request.as_bytes(), claims.to_bytes());
        let (credential, reply): (Vec<u8>, _) =
            self.call("issue_certificate", arguments, Error::InvalidKey)?;
        Ok(Issued { certificate: Certificate::new(claims, &credential), reply })
    }

    fn accept_certificate(
        &self,
        authority: &PublicKey,
        request: &SecretKey,
        issued: &Issued,
    ) -> Result<SecretKey, Error> {
        let Issued { certificate, reply } = issued;
        let (authority, request) = (object(authority.material())?, object(request.material())?);
        let claims = certificate.claims().to_bytes();
        let arguments = (authority, request, claims, certificate.credential(), reply.as_slice());
        self.call("accept_certificate", arguments, Error::InvalidCertificate).map(secret)
    }

    fn extract_key(
        &self,
        authority: &PublicKey,
        certificate: &Certificate,
    ) -> Result<PublicKey, Error> {
        let claims = certificate.claims().to_bytes();
        let arguments = (object(authority.material())?, claims, certificate.credential());
        self.call("extract_key", arguments, Error::InvalidCertificate).map(public)
    }

    fn derive(&self, label: &str, inputs: &[&[u8]]) -> SharedSecret {
        self.base.derive(label, inputs)
    }

    fn seal(
        &self,
        key: &SharedSecret,
        counter: u64,
        associated: &[u8],
        plaintext: &[u8],
    ) -> Result<Vec<u8>, Error> {
        self.base.seal(key, counter, associated, plaintext)
    }

    fn open(
        &self,
        key: &SharedSecret,
        counter: u64,
        associated: &[u8],
        ciphertext: &[u8],
    ) -> Result<Vec<u8>, Error> {
        self.base.open(key, counter, associated, ciphertext)
    }
}
