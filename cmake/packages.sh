# shellcheck shell=bash disable=SC2034
# What the build needs, by the names that Debian 12 and Ubuntu 24.04 share.

core_packages=(g++ cmake ninja-build pkg-config ccache libcli11-dev libfmt-dev nlohmann-json3-dev libzstd-dev
    libxxhash-dev libdw-dev libelf-dev libprotozero-dev libsqlite3-dev zlib1g-dev)
window_packages=(qt6-base-dev qt6-svg-dev qt6-qpa-plugins libqcustomplot-dev libgl-dev fonts-dejavu-core)
test_packages=(libgtest-dev libgmock-dev python3 python3-pytest python3-pandas python3-ipykernel
    poppler-utils)

install_missing() {
    # Elsewhere, CMake names what it does not find.
    command -v apt-get > /dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status} ' "$package" 2> /dev/null) == installed* ]] ||
            missing+=("$package")
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0

    if [[ $EUID -ne 0 ]]; then
        if ! command -v sudo > /dev/null; then
            echo "There is no sudo. As root, run: apt-get install ${missing[*]}"
            exit 2
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq || echo "Some package lists were not updated; trying those at hand."
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" > /dev/null
} >&2
