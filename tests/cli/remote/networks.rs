//! Certificates, proxies and redirects.

use std::io::{Read, Write};
use std::sync::Arc;

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
};

use super::mock::{Mock, closed_address};
use super::{Shim, assert_has};
use crate::support::Sandbox;

/// A name that only the mock proxies know.
const FAR: &str = "http://server.invalid/mcp";

/// A server over https, its address, and the certificate of the authority that signed for it.
pub fn secure() -> (Mock, String, String) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let mut own = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    // macOS refuses a certificate that lasts for years, or does not say what it is for.
    let day = std::time::Duration::from_secs(24 * 60 * 60);
    let now = rcgen::date_time_ymd(1970, 1, 1) + std::time::UNIX_EPOCH.elapsed().unwrap();
    (own.not_before, own.not_after) = (now - day, now + day);
    own.extended_key_usages.push(ExtendedKeyUsagePurpose::ServerAuth);
    let key = KeyPair::generate().unwrap();
    let chain = vec![own.signed_by(&key, &authority).unwrap().der().clone()];
    #[expect(deprecated, reason = "it picks the one provider that is built in")]
    let config = rustls::ServerConfig::builder().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(chain, key.serialize_der().try_into().unwrap()).unwrap());
    let server = Mock::behind(
        move |stream| {
            Box::new(rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), stream))
        },
        |request, reply| reply.plainly(request),
    );
    let url = format!("https://{}/mcp", server.address);
    (server, url, authority.pem())
}

fn bridge_with(variables: &[(&str, &str)], line: &str) -> Shim {
    let mut sandbox = Sandbox::new();
    sandbox.env.extend(variables.iter().map(|(name, value)| (name.to_string(), value.to_string())));
    super::bridge_in(sandbox, line)
}

#[test]
fn https_trusts_the_authorities_that_node_is_told_of() {
    let (server, url, authority) = secure();
    let files = Sandbox::new();
    files
        .write("ca.pem", format!("A comment.\r\n{}", authority.replace('\n', "\r\n")))
        .write("empty.pem", "");
    let with = |file: &str| bridge_with(&[("NODE_EXTRA_CA_CERTS", files.path(file).to_str().unwrap())], &url);
    assert_has(&bridge_with(&[], &url).error("ping"), "unknown certificate");
    assert_has(&with("empty.pem").error("ping"), "NODE_EXTRA_CA_CERTS names: it holds no certificate");
    assert!(server.seen().is_empty());
    with("ca.pem").works("ping");
    assert_eq!(server.seen()[0].header("user-agent"), concat!("adapters/", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_redirect_is_followed_to_the_hosts_https_and_to_no_other_site() {
    let redirecting =
        |to: String| Mock::new(move |_, reply| reply.send(301, &[&format!("location: {to}")], ""));
    let (server, url, authority) = secure();
    let files = Sandbox::new();
    let file = files.write("ca.pem", authority).path("ca.pem");
    let through = |front: &Mock| {
        let line = format!("{} --header=Authorization=made-up", front.url());
        bridge_with(&[("NODE_EXTRA_CA_CERTS", file.to_str().unwrap())], &line)
    };
    let front = redirecting(url);
    let mut shim = through(&front);
    shim.works("ping");
    shim.works("ping");
    assert_eq!((front.seen().len(), server.got("ping")[1].header("authorization")), (1, "made-up"));

    let other = Mock::plain();
    assert_has(&through(&redirecting(other.url())).error("ping"), "redirects to another site");
    assert!(other.seen().is_empty());
}

#[test]
fn a_proxy_is_used_but_never_for_this_machine() {
    let (proxy, near) = (Mock::plain(), Mock::plain());
    let address = format!("http://{}", proxy.address);
    // A host passes an unset variable on as an empty one, or as the reference itself.
    let variables = [("http_proxy", "${http_proxy:-}"), ("ALL_PROXY", ""), ("HTTP_PROXY", &address)];
    let variables = &variables[usize::from(cfg!(windows))..];
    for url in [FAR, &near.url(), &near.url().replace("127.0.0.1", "localhost")] {
        bridge_with(variables, url).works("ping");
    }
    assert_eq!(proxy.seen().iter().map(|it| it.target.as_str()).collect::<Vec<_>>(), [FAR]);

    let closed = format!("http://user:made-up@{}", closed_address());
    let error = bridge_with(&[("http_proxy", &closed)], FAR).error("ping");
    assert!(
        error.contains("refused") && error.contains("http_proxy") && !error.contains("made-up"),
        "{error}"
    );
}

#[test]
fn a_socks_proxy_is_used() {
    let proxy = Mock::behind(
        |mut stream| {
            let mut bytes = [0; 64];
            assert!(stream.read(&mut bytes).unwrap() > 0 && bytes[0] == 5);
            stream.write_all(&[5, 0]).unwrap();
            let length = stream.read(&mut bytes).unwrap();
            assert_has(&String::from_utf8_lossy(&bytes[..length]), "server.invalid");
            stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
            Box::new(stream)
        },
        |request, reply| reply.plainly(request),
    );
    bridge_with(&[("ALL_PROXY", &format!("socks5h://{}", proxy.address))], FAR).works("ping");
}
