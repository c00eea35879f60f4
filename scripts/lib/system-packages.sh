# shellcheck shell=sh
# Installs the system packages of scripts/packages.txt, or says how to get them without root.

# Prints the rows of packages.txt for the levels $1, such as "demo|test".
packages_for() {
  grep -E "^($1) " "$REPO/scripts/packages.txt"
}

installed_debian_packages() {
  dpkg-query -W -f '${db:Status-Abbrev}${Package}\n' 2>/dev/null | sed -n 's/^ii *//p'
}

# Whether the active conda environment has the package $1, which may end in =VERSION.
conda_has() {
  [ -n "${CONDA_PREFIX-}" ] || return 1
  set -- "$CONDA_PREFIX/conda-meta/${1%=*}"-[0-9]*.json
  [ -f "$1" ]
}

# Prints the Debian and conda-forge names of each package for the levels $1 that is not installed.
missing_packages() {
  installed=" $(installed_debian_packages | tr '\n' ' ')"
  packages_for "$1" | while read -r _ debian conda; do
    case $installed in
      *" $debian "*) continue ;;
    esac
    conda_has "$conda" || echo "$debian $conda"
  done
}

is_root() {
  [ "$(id -u)" = 0 ]
}

may_use_apt() {
  command -v apt-get >/dev/null || return 1
  if is_root; then
    return 0
  fi
  # With a conda environment active, the user has chosen the way without root.
  [ -z "${CONDA_PREFIX-}" ] || return 1
  sudo -n true 2>/dev/null
}

as_root() {
  if is_root; then
    "$@"
  else
    sudo "$@"
  fi
}

# explain_missing LEVELS DEBIAN_NAMES MISSING_PACKAGES
explain_missing() {
  conda_names=$(packages_for "$1" | awk '$3 != "-" && !seen[$3]++ { print $3 }' | xargs)
  cat <<END
setup: these packages are missing, and I may not install them:
  $2
With root, on Debian or Ubuntu:
  sudo apt-get install $2
Without root, from conda-forge (conda and mamba take the same arguments):
  micromamba create -y -n dftracer-kit -c conda-forge $conda_names
  micromamba activate dftracer-kit
Then run this command again.
If you have them from elsewhere, such as modules, set DFT_SKIP_PACKAGES=1.
END
  only_debian=$(printf '%s\n' "$3" | awk '$2 == "-" { print $1 }' | xargs)
  if [ -n "$only_debian" ]; then
    echo "conda-forge has no stand-in for: $only_debian"
  fi
}

# install_system_packages LEVELS
install_system_packages() {
  [ -z "${DFT_SKIP_PACKAGES-}" ] || return 0
  missing=$(missing_packages "$1")
  [ -n "$missing" ] || return 0
  names=$(printf '%s\n' "$missing" | cut -d ' ' -f 1 | xargs)
  if ! may_use_apt; then
    explain_missing "$1" "$names" "$missing" >&2
    exit 1
  fi
  echo "setup: installing with apt: $names" >&2
  # One unreachable source should not stop an install that does not need it.
  as_root apt-get update -qq || true
  # shellcheck disable=SC2086 # There may be several names.
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends $names >/dev/null
}
