# What programs do with their arguments. The guard, `permissions` and `report` all judge shell lines by it.
# The keys of an entry are explained in src/base/shell/programs.rs. A key of `programs` or `windows`
# lists the names that share the entry.

# These options mean the same wherever they stand. A program with no entry gets nothing else.
any:
  options:
    text: >-
      --message --title --body --description --notes --comment --grep --search --query --filter --format --name
      --exclude --exclude-dir --exclude-standard --ignore --ignore-glob --ignore-pattern --ignore-dir --skip --regexp
    write: --output --output-dir --output-file --out-dir --outdir --outfile --outDir

programs:
  # They open nothing.
  "true false : test [ sleep date seq expr whoami id uname hostname nproc uptime df free ps pgrep which whereis":
    { operands: text, harmless: true }
  "export unset set alias trap exit return read local declare wait man help printenv pkill killall ping dig nslookup":
    { operands: text }
  "basename dirname tr": { operands: text, harmless: true }
  "echo printf": { operands: text, prints: arguments, harmless: true }
  pwd: { operands: text, prints: folder, harmless: true }
  mktemp: { operands: text, prints: temporary }

  # They list names and sizes.
  "ls eza exa": { operands: list, options: { text: -I }, prints: names, harmless: true }
  "du stat realpath readlink lsof getfacl lsattr": { operands: list, harmless: true }
  "tree fd fdfind dust ncdu locate": { operands: list }
  find: { operands: search }

  # They read.
  "cat tac": { operands: read, prints: input, harmless: true }
  "head tail": { operands: read, options: { text: -n -c }, harmless: true }
  "wc nl cmp comm paste column fold rev od hexdump strings file md5sum sha1sum sha256sum shasum cksum":
    { operands: read, harmless: true }
  "less more most bat batcat base64 xxd zcat vi vim nvim nano view code open xdg-open": { operands: read }
  "source .": { first: source, operands: text }
  cut: { operands: read, options: { text: -d -f -c }, harmless: true }
  diff: { operands: read, options: { text: -x -I -U }, harmless: true }
  "sort shuf": { operands: read, options: { write: -o, text: -k -t -n }, prints: input }
  "grep egrep fgrep zgrep":
    first: text
    operands: read
    options: { pattern: -e --regexp, read: -f --file, filter: --include, text: -A -B -C -m -d }
    harmless: true
    # All but a few lines of its input.
    cases: [{ with: -v --invert-match, first: text, operands: read, prints: input, harmless: true }]
  "rg ag ack":
    first: text
    operands: read
    options: { pattern: -e --regexp, read: -f --file, filter: -g --glob --iglob, text: -A -B -C -m -t -T -r --type --replace }
    cases: [{ with: --files, operands: list }]
  "sed gsed":
    first: text
    operands: read
    options: { pattern: -e --expression -f --file }
    cases: [{ with: -i --in-place, first: text, operands: edit }]
  "awk gawk mawk": { first: text, operands: read, options: { pattern: -f, text: -F -v } }
  jq: { first: text, operands: read, options: { pattern: -f --from-file, text: --arg --argjson --indent }, harmless: true }
  yq:
    first: text
    operands: read
    options: { text: -o -p }
    cases:
      - { words: e|eval, with: -i --inplace, first: text, operands: edit }
      - { words: e|eval, first: text, operands: read }
      - { with: -i --inplace, first: text, operands: edit }

  # They write, move and delete.
  "touch mkdir mkfifo": { operands: write, options: { text: -m -d -t -r } }
  "tee sponge": { operands: write, prints: input }
  truncate: { operands: write, options: { text: -s --size } }
  "gzip gunzip bzip2 xz zstd dos2unix":
    operands: edit
    cases: [{ with: -c --stdout -l -t, operands: read }]
  "rm rmdir unlink trash trash-put rimraf": { operands: delete }
  shred: { operands: delete, options: { text: -n -s } }
  "cp install ditto":
    operands: read
    last: destination
    options: { destination: -t --target-directory, text: -m -o -g }
  mv: { operands: move, last: destination, options: { destination: -t --target-directory } }
  ln: { operands: read, last: destination }
  scp: { operands: read, last: destination, options: { text: -i -P -o -F } }
  rsync:
    operands: read
    last: destination
    options: { text: -e --include --exclude-from }
    cases:
      - { with: -n --dry-run, operands: list }
      - { with: --delete --delete-before --delete-after, operands: read, last: mirror }
  chmod:
    first: text
    operands: write
    cases:
      - { words: "*777|000|a+rwx|ugo+rwx", with: -R --recursive, harm: open-permissions }
      - { with: -x -w -r, operands: write }
  "chown chgrp": { first: text, operands: write }
  dd: { operands: text, options: { read: if, write: of } }
  tar:
    options_without_dash: true
    options: { text: -f --file -C --directory --strip-components }
    cases:
      - { with: -x --extract, operands: text, options: { read: -f --file, write: -C --directory } }
      - { with: -t --list, operands: text }
      - { operands: read, options: { write: -f --file, folder: -C --directory } }
  zip: { first: write, operands: read, options: { text: -x } }
  unzip: { first: read, operands: text, options: { write: -d } }
  "patch apply_patch applypatch": { operands: patch }
  "gcc g++ cc c++ clang clang++ rustc pandoc": { options: { write: -o } }
  ssh-keygen: { operands: text, options: { write: -f }, cases: [{ with: -l -F, operands: text, options: { text: -f } }] }

  # They fetch.
  curl:
    operands: address
    prints: download
    options:
      write: -o
      read: -T --upload-file -K --config
      form: -d --data --data-binary --data-urlencode --json -F --form
      address: --url
      text: -H --header -X --request -u --user -A -w -m --max-time -b -c -e --retry --data-raw --cacert --connect-timeout
  wget:
    operands: address
    prints: download
    options: { write: -O -P --output-document --directory-prefix, read: --post-file -i, text: --header }
  "http https xh": { prints: download }

  # They run another command.
  "cd pushd": { operands: enter, harmless: true }
  popd: { operands: leave }
  "sudo doas": { operands: command, options: { text: -u -g -C -p } }
  env: { operands: command, options: { text: -u, folder: -C --chdir } }
  "nohup setsid exec busybox builtin caffeinate cross-env winpty": { operands: command }
  "time nice ionice stdbuf": { operands: command, options: { text: -o -f -n -c -i -e } }
  "timeout gtimeout flock": { first: text, operands: command, options: { text: -s -k -w } }
  command: { operands: command, cases: [{ with: -v -V, operands: text, harmless: true }] }
  watch: { operands: script, options: { text: -n } }
  xargs: { operands: command, input: arguments, options: { placeholder: -I, text: -n -P -L -d -s } }
  "npx bunx pnpx uvx": { operands: command, options: { text: -p --package --from --with } }
  "sh bash zsh dash ksh ash fish": { input: script, options: { script: -c, text: -o } }
  su: { operands: text, options: { script: -c } }
  eval: { operands: script }
  "powershell pwsh": { long_options: true, input: powershell, options: { powershell: -command -c, text: -executionpolicy } }
  cmd: { long_options: true, options: { cmd: /c /k } }
  "python pypy py": { input: code, options: { code: -c, command: -m, text: -W -X } }
  "node deno tsx": { input: code, options: { code: -e -p --eval --print }, runs_tasks: true }
  "ruby php": { input: code, options: { code: -e -r } }
  perl:
    input: code
    options: { code: -e -E, text: -M -I }
    cases: [{ with: -i, operands: edit, options: { text: -e -E } }, { with: -p -n, operands: read, options: { text: -e -E } }]
  venv: { operands: write }
  "uv poetry pipenv pdm hatch bundle conda":
    options: { text: -n -p --python --with --group --extra --package --project }
    cases: [{ words: run|exec, operands: command }]

  git:
    options: { folder: -C, text: -c -m --git-dir --work-tree }
    cases:
      - { words: status, operands: list, harmless: true, repairs: true }
      - { words: merge|rebase|cherry-pick|revert|am, with: --abort --quit, operands: text, repairs: true }
      - { words: rev-parse, with: --show-toplevel, operands: text, prints: root, harmless: true }
      - { words: ls-files, without: -o --others -d --deleted -i -m, operands: list, prints: names, harmless: true }
      - { words: ls-files|ls-tree|check-ignore|check-attr|rev-parse|rev-list|describe|shortlog|merge-base, operands: list, harmless: true }
      - { words: log|diff|show, with: --stat --name-only --name-status --quiet, without: -p --patch, operands: list, harmless: true }
      - { words: log, without: -p --patch -u -L, operands: list, options: { text: -S -G }, harmless: true }
      - { words: diff, options: { text: -S -G }, harmless: true, repairs: true }
      - { words: log|show|blame, options: { text: -S -G }, harmless: true }
      - { words: grep, first: text, operands: read, options: { pattern: -e, text: -A -B -C } }
      - { words: update-index, operands: list }

      - { words: reset, with: --hard, harm: discard-changes }
      - { words: reset, operands: list, writes_here: true }
      - { words: clean, with: -n --dry-run, operands: list }
      - { words: clean, with: -f --force, operands: discard, by_default: ., options: { text: -e } }
      - { words: checkout|switch, with: -f --force --discard-changes, harm: discard-changes }
      - { words: checkout|restore, with: --ours --theirs, operands: list, writes_here: true, repairs: true }
      - { words: restore, with: -S --staged, without: -W --worktree, operands: list }
      - { words: checkout|restore, operands: discard, options: { text: -b -B -s --source }, writes_here: true }
      - { words: stash clear|drop, harm: discard-changes }
      - { words: rm, with: --cached -n --dry-run, operands: list }
      - { words: rm, operands: delete }
      - { words: mv, operands: move, last: destination }

      - { words: push, with: -n --dry-run, operands: text }
      - { words: push, with: -f --force --mirror -d --delete --prune, harm: destroy-history }
      - { words: push, says: '(^| )[+:]\w', harm: destroy-history }
      - { words: branch, with: -D, harm: destroy-history }
      - { words: branch, with: -d --delete, says: " (-f|-df|-fd|--force)( |$)", harm: destroy-history }
      - { words: filter-branch|filter-repo|prune, without: -n --dry-run --analyze --help, harm: destroy-history }
      - { words: reflog expire|delete, harm: destroy-history }
      - { words: update-ref, with: -d, harm: destroy-history }
      - { words: gc, says: "--prune=(now|all)", harm: destroy-history }

      - { words: config * *, with: --global --system, without: --get --get-all --get-regexp, harm: system-settings }
      - { words: config, says: "--(global|system) .*--unset", harm: system-settings }
      - { words: worktree add, first: worktree, operands: text, options: { text: -b -B } }
      - { words: clone, first: address, operands: write, options: { text: -b --branch --depth -j -o } }
      - { words: init, operands: write, by_default: ., options: { text: -b } }
      - { words: add|commit|apply, writes_here: true }
      - { words: switch|merge|rebase|pull|cherry-pick|revert, operands: text, writes_here: true }
      - { words: push|fetch|branch|tag|remote|worktree|config|bisect, operands: text }
  gh:
    options: { text: -R --repo -t -b -c -q --jq }
    cases:
      - { words: repo|release delete, harm: delete-remote }
      - { words: api, says: '(-x|--method)[ =]?delete /?repos/[^/ ]+/[^/ ]+( |$)', harm: delete-remote }
      - { words: pr|issue|run|repo|release list|view|status|checks|diff, operands: text, harmless: true }
      - { words: api, operands: text, options: { form: -F --field, read: --input } }
  adapters:
    cases:
      - { words: remove|undo, without: --list, harm: guard-files }
      - { words: validate|plan|doctor, operands: text, harmless: true, repairs: true }
      - { words: permissions, operands: text, harmless: true }

  # They check work.
  "pytest unittest tox nox jest vitest mocha ava playwright cypress rspec phpunit pest ctest bats xcodebuild":
    { checks: true, options: { text: -k -m -t } }
  "mypy pyright ruff flake8 pylint tsc eslint biome oxlint rubocop phpstan golangci-lint staticcheck shellcheck pre-commit":
    { checks: true }
  "make just task mvn mvnw gradle gradlew swift composer bazel sbt zig dart flutter cmake stack cabal turbo nx go cargo":
    { runs_tasks: true }
  "npm pnpm yarn bun":
    runs_tasks: true
    options: { text: -w --workspace -F }
    cases:
      - { words: exec|dlx|x, operands: command }
      - { words: unpublish, harm: delete-remote }
      - { words: ci|install|i|add|remove|uninstall, installs: true }

  # They can destroy a machine.
  "mkfs mke2fs mkswap wipefs blkdiscard pvremove vgremove lvremove": { harm: erase-disk }
  "fdisk sfdisk sgdisk parted": { cases: [{ without: -l --list -p --print, harm: erase-disk }] }
  diskutil: { cases: [{ words: "erase*|zero*|partition*", harm: erase-disk }] }
  "zfs zpool": { cases: [{ words: destroy, harm: erase-disk }] }
  "shutdown reboot halt poweroff": { harm: stop-machine }
  "init telinit": { cases: [{ words: 0|6, harm: stop-machine }] }
  systemctl: { operands: text, cases: [{ words: reboot|halt|poweroff, harm: stop-machine }] }
  kill: { operands: text, cases: [{ says: '^(\S+ )+-1$|^(-\S+ )*1$', harm: stop-machine }] }
  crontab: { cases: [{ with: -r, harm: system-settings }] }
  "iptables ip6tables": { cases: [{ with: -F --flush, harm: system-settings }] }
  ufw: { cases: [{ words: disable|reset, harm: system-settings }] }
  "userdel deluser": { harm: system-settings }

  # They can destroy data.
  dropdb: { harm: delete-data }
  "psql mysql mariadb sqlite3 duckdb sqlcmd clickhouse-client cqlsh":
    options: { text: -c -e --command --execute }
    cases:
      - says: &sql '\b(drop (database|schema|table|keyspace)|truncate [a-z"]|delete from [\w."`]+ ?(;|$))'
        harm: delete-data
  mysqladmin: { cases: [{ says: '\bdrop\b', harm: delete-data }] }
  "redis-cli valkey-cli": { operands: text, cases: [{ says: &redis '\bflush(all|db)\b', harm: delete-data }] }
  "mongosh mongo":
    options: { text: --eval }
    cases: [{ says: &mongo 'dropdatabase\(|\.drop\(\)|deletemany\(\{ ?\}\)', harm: delete-data }]
  prisma:
    cases:
      - { words: migrate reset, harm: delete-data }
      - { words: db push, with: --force-reset, harm: delete-data }
  "rails rake mix dotnet":
    runs_tasks: true
    cases:
      - { words: "db:drop*|db:reset|db:purge|ecto.drop|ecto.reset", harm: delete-data }
      - { words: ef database drop, harm: delete-data }
  "manage.py django-admin": { runs_tasks: true, cases: [{ words: flush|reset_db, harm: delete-data }] }
  artisan: { runs_tasks: true, cases: [{ words: "migrate:fresh|migrate:reset|db:wipe", harm: delete-data }] }
  supabase: { cases: [{ words: db reset, with: --linked, harm: delete-data }, { words: projects delete, harm: tear-down }] }
  "docker podman docker-compose":
    options: { text: -p -t -w -e --context --project-name --profile, guess: -f --file --env-file }
    cases:
      - { words: system|volume prune, harm: delete-data }
      - { words: volume rm, says: '\x01', harm: delete-data }
      - { words: compose down, with: -v --volumes, harm: delete-data }
      - { words: down, with: -v --volumes, harm: delete-data }
      - { says: *sql, harm: delete-data }
      - { says: *redis, harm: delete-data }
      - { says: *mongo, harm: delete-data }
      - { words: ps|images|logs|inspect, operands: text, harmless: true }
      - { words: exec, operands: text }
  ssh:
    operands: text
    cases:
      - { says: *sql, harm: delete-data }
      - { says: 'rm -\w+ (/|/\*|~|~/)( |$)', harm: delete-data }
      - { says: '\b(sudo (shutdown|reboot|poweroff))\b', harm: stop-machine }

  # They can destroy what is deployed.
  "terraform tofu terragrunt pulumi cdk serverless sls sam vagrant":
    cases:
      - { words: destroy|remove|delete, without: --help -help, harm: tear-down }
      - { words: run-all destroy, harm: tear-down }
      - { words: apply, with: -destroy, harm: tear-down }
  "kubectl oc":
    options: { text: -n --namespace --context -l -o -c, guess: -f --filename -k }
    cases:
      - { words: delete, with: --dry-run, operands: text }
      - { words: "delete ns|ns/*|namespace*|pv|pvc|pvc/*|persistentvolume*|crd*|node|nodes", harm: tear-down }
      - { words: delete, with: -A --all --all-namespaces, harm: tear-down }
      - { words: exec, says: *sql, harm: delete-data }
      - { words: exec|get|describe|logs|delete|explain|rollout, operands: text }
  helm: { options: { text: -n --namespace }, cases: [{ words: uninstall|delete, without: --dry-run, harm: tear-down }] }
  aws:
    options: { text: --profile --region --endpoint-url --output --secret-id }
    cases:
      - { with: --dryrun --dry-run, operands: text }
      - { words: s3 rm|rb, with: --recursive --force, harm: delete-remote }
      - words: "* terminate-instances|delete-db-*|delete-stack|delete-table|delete-cluster|delete-bucket|delete-volume"
        harm: tear-down
  "gcloud az doctl eksctl":
    options: { text: --project --output -o }
    cases:
      - { says: '\b(projects|instances|clusters?|databases?|group|vm|aks|server|droplet) delete\b|^delete cluster', harm: tear-down }
      - { words: storage rm, with: -r --recursive, harm: delete-remote }
  gsutil: { cases: [{ words: rm, with: -r -R, harm: delete-remote }] }
  "heroku fly flyctl":
    cases:
      - { words: "apps:destroy|destroy|pg:reset", harm: tear-down }
      - { words: apps|volumes destroy, harm: tear-down }

# PowerShell's commands with their aliases, and those of cmd, in lowercase. Any other name is looked up above.
windows:
  "write-output write-host echo out-null out-string select-object select where-object where sort-object measure-object format-table format-list":
    { operands: text }
  "get-command get-help get-process stop-process start-sleep join-path split-path foreach-object if foreach": { operands: text }
  "get-location gl pwd": { operands: text, prints: folder, harmless: true }
  "get-childitem gci ls dir":
    { operands: list, options: { list: -path -literalpath, narrow: -filter -include -exclude }, prints: names, harmless: true }
  "get-item gi test-path resolve-path get-acl": { operands: list, options: { list: -path -literalpath }, harmless: true }
  "get-content gc cat type more import-csv get-filehash":
    { operands: read, options: { read: -path -literalpath, text: -totalcount -tail -head -encoding }, input: operands }
  "select-string sls findstr": { first: text, operands: read, options: { pattern: -pattern, read: -path -literalpath } }
  "set-content add-content ac out-file clear-content tee-object export-csv":
    { first: write, operands: text, options: { write: -path -literalpath -filepath, text: -value -encoding -inputobject } }
  "new-item ni mkdir md": { operands: write, options: { write: -path, text: -itemtype -type -value -name } }
  "remove-item ri rm rmdir rd del erase":
    operands: delete
    input: operands
    options: { delete: -path -literalpath, narrow: -filter -include, text: -erroraction -exclude }
    cases: [{ with: -whatif, operands: list, options: { list: -path -literalpath } }]
  "copy-item cpi cp copy xcopy": { operands: read, last: destination, options: { read: -path -literalpath, destination: -destination } }
  "move-item mi mv move": { operands: move, last: destination, options: { move: -path -literalpath, destination: -destination } }
  "rename-item ren": { first: move, operands: text, options: { move: -path, text: -newname } }
  "expand-archive compress-archive": { options: { read: -path, write: -destinationpath } }
  "set-location sl cd chdir push-location pushd": { operands: enter, options: { enter: -path -literalpath } }
  "pop-location popd": { operands: leave }
  "invoke-webrequest iwr invoke-restmethod irm":
    { operands: address, prints: download, options: { address: -uri, write: -outfile, read: -infile, text: -method -body -headers } }
  new-object: { operands: text, cases: [{ says: webclient, operands: text, prints: download }] }
  "invoke-expression iex": { operands: powershell, input: powershell }
  "format format-volume clear-disk diskpart remove-partition": { harm: erase-disk }
  "stop-computer restart-computer": { harm: stop-machine }
  set-executionpolicy: { cases: [{ says: process, operands: text }, { harm: system-settings }] }
  reg: { operands: text, cases: [{ words: delete, harm: system-settings }] }
