# What the scripts share. Each need_* function provides one prerequisite, or stops and says how to
# get it. Downloads are kept outside the checkout, and all progress goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/blindfill
export CARGO_TARGET_DIR=$root/target

wasm_target=wasm32-unknown-unknown
# relay/build/wasm.rs looks for this toolchain too.
rust_version=1.96.0
python_apps=(django==5.2.20 gradio==6.34.0 jupyter-server==2.21.3 radicale==3.9.4 streamlit==1.69.0)
gitea_version=1.25.5
schemathesis_version=4.32.5
cargo_deny_version=0.19.0
cargo_fuzz_version=0.13.2

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*"; exit 1; }
have() { command -v "$1" >/dev/null; }

# conda_install DIR PACKAGE...
conda_install() {
  local prefix=$1
  shift
  say "Installing $* into $prefix"
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2
}

# pip_install DIR PACKAGE...
pip_install() {
  local venv=$1
  shift
  [ "$(cat "$venv/installed" 2>/dev/null)" = "$*" ] && return
  say "Installing $* into $venv"
  python3 -m venv --clear "$venv" >&2 ||
    die "Python 3.11 or later is needed, with venv. Run 'sudo apt-get install python3-venv'."
  "$venv/bin/python" -m pip install --quiet --no-compile "$@" >&2
  echo "$*" >"$venv/installed"
}

# debian_install PACKAGE...: installs them where that needs no password, and fails elsewhere.
debian_install() {
  [ "$(id -u)" = 0 ] && have apt-get || return 1
  say "Installing $*"
  apt-get update -qq >&2 &&
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

# debian_unpack DIR PACKAGE...: unpacks them without what they depend on, which needs no root.
debian_unpack() {
  local prefix=$1
  shift
  [ "$(cat "$prefix/unpacked" 2>/dev/null)" = "$*" ] && return
  have apt-get || return 1
  say "Unpacking $* into $prefix"
  [ "$(id -u)" != 0 ] || apt-get update -qq >&2 || return 1
  rm -rf "$prefix"
  mkdir -p "$prefix"
  (
    cd "$prefix" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$@" || exit 1
    for package in ./*.deb; do dpkg -x "$package" . && rm "$package" || exit 1; done
    echo "$*" >unpacked
  ) >&2
}

# has_wasm_target RUSTC
has_wasm_target() {
  [ -d "$("$1" --print target-libdir --target "$wasm_target" 2>/dev/null)" ]
}

need_rust() {
  has_wasm_target rustc && return
  local toolchain=$cache/rust-$rust_version
  if ! has_wasm_target "$toolchain/bin/rustc"; then
    if have micromamba; then
      conda_install "$toolchain" "rust=$rust_version" "rust-std-$wasm_target=$rust_version"
    elif have rustup; then
      rustup target add "$wasm_target" >&2
      return
    else
      die "Rust with the $wasm_target target is needed. Install rustup (https://rustup.rs) and run this again."
    fi
  fi
  export PATH=$toolchain/bin:$PATH
}

need_node() {
  have node && have npm && [ "$(node -p 'parseInt(process.versions.node)')" -ge 20 ] ||
    die "Node.js 20 or later is needed, with npm. Install it (https://nodejs.org) and run this again."
}

have_browser() {
  local name
  for name in "${BLINDFILL_BROWSER:-chromium}" chromium-browser google-chrome google-chrome-stable \
    /opt/google/chrome/chrome {,"$HOME"}"/Applications/Chromium.app/Contents/MacOS/Chromium" \
    {,"$HOME"}"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    have "$name" && return
  done
  return 1
}

browser_advice="Run 'sudo apt-get install chromium' (or your system's equivalent), or set BLINDFILL_BROWSER to the executable."

need_browser() {
  have_browser || debian_install chromium || die "Chromium is needed. $browser_advice"
}

# The linters, the MCP clients and the drivers.
need_packages() {
  need_node
  local stamp=$root/node_modules/.installed-lock
  cmp -s "$root/package-lock.json" "$stamp" && return
  (cd "$root" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
  cp "$root/package-lock.json" "$stamp"
}

# Makes the test sites' certificate.
need_openssl() {
  have openssl || debian_install openssl || die "openssl is needed. Run 'sudo apt-get install openssl'."
}

# Moves the relay's clock, so that tests can outwait a grant.
need_faketime() {
  compgen -G '/usr/lib/*/faketime/libfaketimeMT.so.1' >/dev/null || [ -e /usr/lib/faketime/libfaketimeMT.so.1 ] ||
    debian_install libfaketime || die "libfaketime is needed. Run 'sudo apt-get install libfaketime'."
}

# Five of the real applications that the tests sign in to.
need_python_apps() {
  pip_install "$cache/python-apps" "${python_apps[@]}"
}

# schemathesis, and what the Python example imports.
need_python_tools() {
  pip_install "$cache/python-tools" "schemathesis==$schemathesis_version" $(cat "$root/examples/python/requirements.txt")
}

# The peer for detection, where Debian's packages can be had. It is only unpacked, because once
# installed it would be loaded by every Chromium.
offer_form_peer() {
  local prefix=$cache/form-peer
  export FORM_PEER=$prefix/usr/share/webext/keepassxc-browser
  [ ! -d "$FORM_PEER" ] || return 0
  mkdir -p "$prefix"
  (cd "$prefix" && apt-get download -qq webext-keepassxc-browser && dpkg -x ./*.deb .) >&2 ||
    say "Debian's webext-keepassxc-browser could not be fetched, so no peer is timed."
}

need_cargo_deny() {
  have cargo-deny && return
  local prefix=$cache/cargo-deny-$cargo_deny_version
  if [ ! -x "$prefix/bin/cargo-deny" ]; then
    if have micromamba; then
      conda_install "$prefix" "cargo-deny=$cargo_deny_version"
    else
      cargo install --locked --root "$prefix" "cargo-deny@$cargo_deny_version" >&2
    fi
  fi
  export PATH=$PATH:$prefix/bin
}

need_zip() {
  have zip || debian_install zip || die "zip is needed. Run 'sudo apt-get install zip'."
}

# Sets postgres_bin. Root runs the server as nobody, who cannot read root's cache.
need_postgres() {
  find_postgres && return
  if ! debian_install postgresql; then
    [ "$(id -u)" != 0 ] && have micromamba || die "PostgreSQL is needed. Run 'sudo apt-get install postgresql'."
    conda_install "$cache/postgresql" postgresql
  fi
  find_postgres
}

find_postgres() {
  local server
  for server in /usr/lib/postgresql/*/bin/postgres "$cache/postgresql/bin/postgres" "$(command -v postgres)"; do
    [ -x "$server" ] && postgres_bin=$(dirname "$server") && return
  done
  return 1
}

# The reverse proxy that docs/teams.md describes.
need_nginx() {
  have nginx || [ -x /usr/sbin/nginx ] || debian_install nginx-light || die "nginx is needed. Run 'sudo apt-get install nginx-light'."
}

need_gitea() {
  [ -x "$cache/gitea/bin/gitea" ] || have gitea && return
  have micromamba ||
    die "The tests sign in to Gitea. Put 'gitea' on PATH, or install micromamba so that this script can fetch it."
  conda_install "$cache/gitea" "gitea=$gitea_version"
}

# PHP's command line, whose built-in server runs Adminer and MediaWiki.
need_php() {
  local packages=(php-cli php-intl php-mbstring php-pgsql php-sqlite3 php-xml)
  have php && php -r 'exit(count(array_diff(["intl", "mbstring", "pgsql", "pdo_sqlite", "xml"], get_loaded_extensions())));' ||
    debian_install "${packages[@]}" ||
    die "PHP is needed. Run 'sudo apt-get install --no-install-recommends ${packages[*]}'."
}

# Adminer and MediaWiki are only unpacked, because installing either brings in a web server and starts it.
need_adminer() {
  need_php
  debian_unpack "$cache/adminer" adminer ||
    die "Debian's adminer package could not be fetched. Run 'sudo apt-get update'."
}

need_mediawiki() {
  need_php
  debian_unpack "$cache/mediawiki" mediawiki mediawiki-classes ||
    die "Debian's mediawiki package could not be fetched. Run 'sudo apt-get update'."
}

need_cargo_fuzz() {
  need_rust
  have c++ || debian_install g++ || die "libFuzzer needs a C++ compiler. Run 'sudo apt-get install g++'."
  local prefix=$cache/cargo-fuzz-$cargo_fuzz_version
  export PATH=$PATH:$prefix/bin
  have cargo-fuzz ||
    cargo install cargo-fuzz --version "$cargo_fuzz_version" --locked --debug --root "$prefix" >&2
}

build_release() {
  need_rust
  need_node
  (cd "$root" && cargo build --release --locked --package blindfill "$@")
}
