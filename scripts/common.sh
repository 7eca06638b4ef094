# shellcheck shell=bash
# What the scripts share: installing what is missing, and building. All of it prints to standard
# error, so that a script's standard output is detcheck's alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Prints a Python that has the modules which the tests need.
test_python() {
    local python
    for python in python3 /usr/bin/python3; do
        if "$python" -c 'import numpy, pytest, xdist' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    return 1
}

is_present() {
    case $1 in
    command) PATH=$PATH:/usr/sbin command -v "$2" ;;
    library) pkg-config --exists "$2" ;;
    header) cc -E -xc -include "$2" /dev/null ;;
    clang) clang -E -xc -include "$2" /dev/null ;;
    python) test_python ;;
    venv) python3 -c "import ensurepip" ;;
    esac >/dev/null 2>&1
}

# missing_packages GROUP...
missing_packages() {
    local group package kind probe
    while read -r group package kind probe; do
        if [[ " $* " == *" $group "* ]] && ! is_present "$kind" "$probe"; then
            echo "$package"
        fi
    done <"$root/scripts/packages"
}

# install_packages GROUP...
install_packages() {
    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || apt=(sudo -n "${apt[@]}")
    if command -v apt-get >/dev/null && "${apt[@]}" --version >/dev/null 2>&1; then
        echo "Installing: ${missing[*]}" >&2
        "${apt[@]}" update >&2 || true
        "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null && return 0
    fi
    echo "Install these packages (the names are Debian's), then try again:" >&2
    echo "  ${missing[*]}" >&2
    exit 3
}

# build FOLDER [CMAKE_OPTION...]. Shows the log only if it fails.
build() {
    local folder=$1
    shift
    [[ -x $folder/bin/detcheck ]] || echo "Building in $folder" >&2
    mkdir -p "$folder"
    if ! { cmake -S "$root" -B "$folder" "$@" && cmake --build "$folder" -j "$(nproc)"; } \
        >"$folder/build.log" 2>&1; then
        cat "$folder/build.log" >&2
        exit 3
    fi
}
