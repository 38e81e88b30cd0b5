//! The system's store of passwords: the Keychain on macOS, the Credential Manager on Windows, and
//! elsewhere the Secret Service.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::machine::Machine;

const SERVICE: &str = env!("CARGO_PKG_NAME");
/// Set to `off`, it keeps new logins in files.
const SWITCH: &str = "ADAPTERS_KEYCHAIN";
const BUS: &str = "DBUS_SESSION_BUS_ADDRESS";

#[derive(Clone, Serialize, Deserialize)]
pub struct Keychain {
    /// Where the Secret Service was at the login, since hosts do not pass that on to a bridge.
    bus: Option<String>,
}

impl Keychain {
    /// The user's keychain, if this session has one. A home that only stands in has none.
    pub fn find(machine: &Machine) -> Option<Keychain> {
        let bus = machine.var(BUS).map(String::from);
        let exists = cfg!(any(target_os = "macos", windows)) || bus.is_some();
        (exists && machine.has_real_home() && machine.var(SWITCH) != Some("off")).then_some(Keychain { bus })
    }
}

#[cfg(any(target_os = "macos", windows))]
impl Keychain {
    pub async fn get(&self, account: &str, _: &Machine) -> Result<String> {
        Ok(String::from_utf8(keyring::Entry::new(SERVICE, account)?.get_secret()?)?)
    }

    pub async fn set(&self, account: &str, secret: &str, _: &Machine) -> Result<()> {
        Ok(keyring::Entry::new(SERVICE, account)?.set_secret(secret.as_bytes())?)
    }

    pub async fn delete(&self, account: &str, _: &Machine) -> Result<()> {
        Ok(keyring::Entry::new(SERVICE, account)?.delete_credential()?)
    }
}

/// Through libsecret's own program, which spares the build a D-Bus library.
#[cfg(not(any(target_os = "macos", windows)))]
impl Keychain {
    async fn call(&self, verb: &[&str], account: &str, input: &str, machine: &Machine) -> Result<String> {
        use crate::runtime::mcp::fetch::{USUAL_TIMEOUT, output_of};
        let program = machine.which("secret-tool", &machine.home);
        let program = anyhow::Context::context(program, "`secret-tool` is not found")?;
        let mut command = std::process::Command::new(program);
        command.args(verb).args(["service", SERVICE, "username", account]);
        command.envs(machine.var(BUS).or(self.bus.as_deref()).map(|bus| (BUS, bus)));
        output_of(command, input, USUAL_TIMEOUT).await
    }

    pub async fn get(&self, account: &str, machine: &Machine) -> Result<String> {
        self.call(&["lookup"], account, "", machine).await
    }

    pub async fn set(&self, account: &str, secret: &str, machine: &Machine) -> Result<()> {
        self.call(&["store", "--label=adapters login"], account, secret, machine).await.map(drop)
    }

    pub async fn delete(&self, account: &str, machine: &Machine) -> Result<()> {
        self.call(&["clear"], account, "", machine).await.map(drop)
    }
}
