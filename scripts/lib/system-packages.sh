# shellcheck shell=sh
# Installs the system packages of scripts/packages.txt, or says how to get them without root.

# Prints the Debian and conda-forge names of each package for the levels $1 that neither dpkg nor conda has.
missing_packages() {
  installed=" $(dpkg-query -W -f '${db:Status-Abbrev}${Package}\n' 2>/dev/null | sed -n 's/^ii *//p' | tr '\n' ' ')"
  grep -E "^($1) " "$REPO/scripts/packages.txt" | while read -r _ debian conda; do
    case $installed in *" $debian "*) continue ;; esac
    set -- "${CONDA_PREFIX:-/nonexistent}/conda-meta/${conda%=*}"-[0-9]*.json
    [ -f "$1" ] || echo "$debian $conda"
  done
}

# Sets $as_root to what must precede apt-get; fails if apt is not ours to use.
may_use_apt() {
  command -v apt-get >/dev/null || return
  as_root=''
  [ "$(id -u)" != 0 ] || return 0
  as_root=sudo
  # With a conda environment active, the user has chosen the way without root.
  [ -z "${CONDA_PREFIX-}" ] && sudo -n true 2>/dev/null
}

explain_missing() {
  wanted=$(grep -E "^($1) " "$REPO/scripts/packages.txt" | awk '$3 != "-" && !seen[$3]++ { print $3 }' | xargs)
  cat <<END
setup: these packages are missing, and I may not install them:
  $2
With root, on Debian or Ubuntu:
  sudo apt-get install $2
Without root, from conda-forge (conda and mamba take the same arguments):
  micromamba create -y -n dftracer-kit -c conda-forge $wanted
  micromamba activate dftracer-kit
Then run this command again. If you have them from elsewhere, such as modules, set DFT_SKIP_PACKAGES=1.
END
  only_debian=$(printf '%s\n' "$3" | awk '$2 == "-" { print $1 }' | xargs)
  [ -z "$only_debian" ] || echo "conda-forge has no stand-in for: $only_debian"
}

install_system_packages() {
  [ -z "${DFT_SKIP_PACKAGES-}" ] || return 0
  missing=$(missing_packages "$1")
  [ -n "$missing" ] || return 0
  names=$(printf '%s\n' "$missing" | cut -d ' ' -f 1 | xargs)
  may_use_apt || { explain_missing "$1" "$names" "$missing" >&2 && exit 1; }
  echo "setup: installing with apt: $names" >&2
  # One unreachable source should not stop an install that does not need it.
  $as_root apt-get update -qq || :
  # shellcheck disable=SC2086
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $names >/dev/null
}
