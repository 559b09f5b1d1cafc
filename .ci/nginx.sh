# Debian's nginx, for the test of the recipe in docs/reference/deploying.md. `run` sources this file.

# The test starts its own nginx, so the package is only unpacked: installing it would start a
# service on port 80.
install_nginx() {
  local home=${XDG_CACHE_HOME:-$HOME/.cache}/shelftalk-ci/nginx
  export PATH="$PATH:/usr/sbin:$home/usr/sbin"
  command -v nginx >/dev/null && return
  rm -rf "$home"
  mkdir -p "$home/lists/partial"
  (
    cd "$home"
    local apt=(apt-get -qq -o "Dir::State::Lists=$home/lists" -o Dir::Cache="$home")
    "${apt[@]}" update
    "${apt[@]}" download nginx
    dpkg-deb --extract nginx_*.deb .
  )
  nginx -v
}
