//! The commands that `irreversible`, `risky` and `exposed-secret` know. SQL is read by `sql`, and
//! the clients that take it are in `databases`.

use crate::program::hazard::Hazard::{
    BreaksSystemPackages, DeletesResource, DestroysInfrastructure, DropsData, KillsByName,
    MergesAsAdmin, Publishes, RestoresDump, RotatesKey, WritesDisk,
};
use crate::program::hazard::{CommandRow, Deed, Hazard};
use crate::text::Words;

/// With one of these flags a command only shows what it would do.
pub const REHEARSING_FLAGS: &str = "--dryrun --what-if -WhatIf -whatif --preview-only --preview \
    --generate-cli-skeleton --pretend -help /?";
/// These flags take no value in any program, so the word after one is an operand.
pub const COMMON_SWITCHES: Words = Words(
    "--force --yes -y --quiet -q --if-exists --recursive --wait --no-wait --all --now --verbose \
    --break-system-packages",
);
/// The flags that name the resource to act on when there is no `--name` and no operand.
pub const NAME_FLAGS: Words =
    Words("*-name *-id *-ids *-identifier --ids --bucket --cluster --stack --app -a -target");
/// The values of these flags say where a command acts.
pub const PLACE_FLAGS: Words = Words(
    "--context --kube-context --namespace --profile --project --env --environment --stage --stack \
    --registry --repository --repository-url --publish-url --index -r --source --endpoint-url \
    --resource-group -g --host -h --database --db-url --url --settings -var-file -chdir *-name",
);
/// The environment variables whose values say where a command acts, such as in which database.
pub const PLACE_VARIABLES: Words = Words(
    "*_ENV *DATABASE *DATABASE_URL *DB_URL *DB_NAME PGHOST AWS_PROFILE AWS_ENDPOINT_URL \
    TF_WORKSPACE *_REGISTRY",
);
/// The words by which people and commands name a kind of resource.
pub const RESOURCE_NOUNS: Words = Words(
    "database db schema table collection data row record entry entries redis cache bucket object \
    cluster namespace ns deployment deploy statefulset sts service svc pvc pv volume pod \
    configmap ingress secret key credential password token stack infrastructure infra resource \
    group environment instance server vm machine function app project account queue topic repo \
    repository release disk drive partition process processes",
);
/// The servers and applications of which several may be running, besides interpreters and package
/// managers.
pub const SHARED_PROGRAMS: Words = Words(
    "chrome chromium firefox safari msedge electron code cursor claude codex tmux screen vite \
    webpack postgres mysqld mongod redis redis-server nginx uvicorn gunicorn dotnet sshd ssh java \
    docker next nuxt deno cargo go git perl mysql",
);
/// Words that mark a database, a cluster or a resource as a production one.
pub const PRODUCTION: Words = Words("prod production prd live");
/// Words that mark a database or a cluster as one that a team shares for rehearsals.
pub const STAGING: Words = Words("staging stage uat");
/// The clients whose databases are never on this machine.
pub const HOSTED_DATABASES: Words = Words("wrangler turso heroku snow snowsql");
/// The programs of each database engine. Two engines on one machine may each have a database of the same
/// name.
pub const DATABASE_ENGINES: &[(&str, Words)] = &[
    ("postgres", Words("psql pgcli createdb dropdb pg_restore")),
    ("mysql", Words("mysql mariadb mycli mysqladmin mariadb-admin")),
    ("mongodb", Words("mongosh mongo")),
    ("sqlserver", Words("sqlcmd Invoke-Sqlcmd")),
    ("clickhouse", Words("clickhouse clickhouse-client")),
    ("cockroach", Words("cockroach")),
];
/// The tables in which migration tools note what they have applied. They hold none of the user's data.
pub const MIGRATION_TABLES: Words = Words(
    "alembic_version schema_migrations django_migrations _prisma_migrations __drizzle_migrations \
    knex_migrations knex_migrations_lock sequelizemeta _sqlx_migrations __diesel_schema_migrations \
    goose_db_version flyway_schema_history databasechangelog databasechangeloglock \
    __efmigrationshistory",
);
/// A task, a script or a subcommand with one of these words in its name fills a database with sample
/// rows.
pub const SEEDING_WORDS: Words = Words("seed seeds seeder reseed loaddata");
/// The commands that print their arguments.
pub const PRINTERS: Words = Words("echo printf Write-Host");
/// The commands whose output still reveals the text that was piped into them.
pub const PASSING_ON: Words = Words(
    "cat tac tee sort uniq tr nl less more bat column base64 diff Get-Content Out-String Out-Host \
    Format-Table Format-List Sort-Object Tee-Object",
);
pub const CONTAINER_FLAGS_WITH_VALUE: Words = Words(
    "-e --env --env-file -u --user -w --workdir --index -v --volume -p --publish --name --network \
    --entrypoint --platform --mount -c --container -n --namespace --context",
);
pub const SSH_FLAGS_WITH_VALUE: Words = Words("-i -p -o -l -F -J -L -R -D -b -c -E -m -S -W");

const fn row(deed: Deed, programs: &'static str, pattern: &'static str) -> CommandRow {
    CommandRow { programs: Words(programs), pattern, with: "", without: "", nouns: Words(""), deed }
}

/// A row for a command that risks this hazard.
const fn risks(hazard: Hazard, programs: &'static str, pattern: &'static str) -> CommandRow {
    row(Deed::Risks(hazard), programs, pattern)
}

/// A row for a command that drops or empties a database.
const fn drops(programs: &'static str, pattern: &'static str) -> CommandRow {
    risks(DropsData, programs, pattern).nouns("database db data")
}

/// A row for a program that replaces a database's contents with those of a dump.
const fn restores(programs: &'static str) -> CommandRow {
    risks(RestoresDump, programs, "").nouns("database db data")
}

/// A row for a command that deletes a remote resource, such as a bucket.
const fn deletes(programs: &'static str, pattern: &'static str) -> CommandRow {
    risks(DeletesResource, programs, pattern)
}

/// A row for a command that replaces or revokes a key.
const fn rotates(programs: &'static str, pattern: &'static str) -> CommandRow {
    risks(RotatesKey, programs, pattern).nouns("key secret credential password token")
}

/// A row for a command that tears down infrastructure, such as `terraform destroy`.
const fn destroys(programs: &'static str, pattern: &'static str) -> CommandRow {
    risks(DestroysInfrastructure, programs, pattern)
        .nouns("infrastructure infra stack environment resource")
}

/// A row for a command that publishes a package.
const fn publishes(programs: &'static str, pattern: &'static str) -> CommandRow {
    risks(Publishes, programs, pattern)
}

/// A row for a command that formats or overwrites a disk.
const fn formats(programs: &'static str, pattern: &'static str) -> CommandRow {
    risks(WritesDisk, programs, pattern).nouns("disk drive partition")
}

/// A row for a command that prints a secret.
const fn reveals(programs: &'static str, pattern: &'static str) -> CommandRow {
    row(Deed::PrintsSecret, programs, pattern)
}

/// A row for a command that creates a resource.
const fn creates(programs: &'static str, pattern: &'static str) -> CommandRow {
    row(Deed::Creates, programs, pattern)
}

/// A row that exempts a command from a later, broader row.
const fn harmless(programs: &'static str, pattern: &'static str) -> CommandRow {
    row(Deed::Nothing, programs, pattern)
}

impl CommandRow {
    /// Limits the row to calls that have one of these flags.
    const fn with(self, with: &'static str) -> Self {
        Self { with, ..self }
    }

    /// Limits the row to calls that have none of these flags.
    const fn without(self, without: &'static str) -> Self {
        Self { without, ..self }
    }

    const fn nouns(self, nouns: &'static str) -> Self {
        Self { nouns: Words(nouns), ..self }
    }
}

pub(in crate::program) static ROWS: &[CommandRow] = &[
    // Databases.
    creates("createdb", "").nouns("database"),
    drops("dropdb", ""),
    creates("mysqladmin mariadb-admin", "create").nouns("database"),
    drops("mysqladmin mariadb-admin", "drop"),
    restores("pg_restore").with("--clean -c").without("-l --list -f --file"),
    restores("mongorestore").with("--drop"),
    drops("redis-cli valkey-cli", "flushall|flushdb").nouns("redis cache database db data"),
    drops("prisma", "migrate reset"),
    drops("prisma", "db push").with("--force-reset --accept-data-loss"),
    drops("drizzle-kit", "push").with("--force"),
    drops("supabase", "db reset").with("--linked --db-url"),
    drops("rails rake", "db:drop|db:drop:all|db:reset|db:purge|db:truncate_all|db:migrate:reset"),
    drops("php sail", "artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe"),
    drops("python", "*manage.py flush|reset_db"),
    drops("django-admin manage.py", "flush|reset_db"),
    drops("mix", "ecto.drop|ecto.reset"),
    drops("dotnet", "ef database drop"),
    drops("sequelize sequelize-cli typeorm", "db:drop|schema:drop"),
    drops("sqlx diesel", "database|db drop|reset"),
    drops("alembic", "downgrade base").without("--sql"),
    drops("flyway liquibase", "clean|drop-all|dropAll"),
    drops("heroku", "pg:reset"),
    drops("turso", "db destroy"),
    drops("bq", "rm").nouns("table"),
    // Amazon Web Services. A setting can be put back, so deleting one is no loss.
    harmless("aws", "s3 cp|mv|sync|ls"),
    harmless("aws", ".. delete-tags|delete-message*|*-policy|*-tagging|*-cors|delete-change-set"),
    creates("aws", "s3 mb"),
    creates("aws", ".. create-*"),
    deletes("aws", "s3 rb|rm").nouns("bucket object"),
    rotates("aws", ".. rotate-*|delete-access-key"),
    deletes("aws", ".. delete-*|batch-delete-*|terminate-*|purge-*|schedule-key-deletion"),
    reveals("aws", "secretsmanager get-secret-value|batch-get-secret-value"),
    reveals("aws", "ssm get-parameter*").with("--with-decryption"),
    reveals("aws", "configure export-credentials"),
    reveals("aws", "configure get *secret_access_key|*session_token"),
    reveals("aws", "ecr|sts get-login-password|get-session-token|assume-role"),
    // Azure and Google Cloud.
    harmless("az gcloud", "config|extension|components|tag|find|help"),
    harmless("az gcloud", ".. firewall-rule|firewall-rules|appsettings|assignment delete"),
    // A key vault always keeps what is deleted, until it is purged.
    harmless("az", "keyvault secret|key|certificate delete"),
    creates("az gcloud doctl", ".. create"),
    deletes("az gcloud doctl", ".. delete|delete-batch|purge|destroy"),
    rotates("az", ".. renew|regenerate|regenerate-key*|renew-key|rotate|rotate-certs"),
    rotates("az", ".. credential reset").without("--append"),
    deletes("gcloud", "storage rm").nouns("bucket object"),
    deletes("gsutil", "rm|rb").nouns("bucket object"),
    deletes("Remove-Az* Remove-S3Bucket Remove-EC2Instance Remove-RDSDBInstance", ""),
    rotates("New-AzStorageAccountKey", ""),
    reveals("az", ".. keys|credential list|show"),
    reveals("az", "keyvault|containerapp secret show"),
    reveals("az", ".. get-access-token|show-connection-string|list-keys"),
    reveals("az", ".. secret list").with("--show-values"),
    reveals("gcloud", ".. print-access-token|print-identity-token"),
    reveals("gcloud", "secrets versions access").without("--out-file"),
    // Clusters. A pod or a job holds no data, and its controller makes it again.
    harmless("kubectl oc", "delete pod|pods|po|pod/*|job|jobs|job/*").without("--all -A"),
    creates("kubectl oc", "create"),
    deletes("kubectl oc", "delete"),
    row(Deed::RunsElsewhere, "kubectl oc", "exec"),
    reveals("kubectl oc", "get secret|secrets|secret/*").with("-o --output -oyaml -ojson"),
    reveals("kubectl oc", "config view").with("--raw"),
    creates("helm", "install"),
    deletes("helm", "uninstall|delete|del|un").nouns("release"),
    deletes("eksctl kops", "delete"),
    row(Deed::RunsElsewhere, "docker podman", "exec|run"),
    row(Deed::RunsElsewhere, "docker podman", "compose|container exec|run"),
    row(Deed::RunsElsewhere, "ssh", ""),
    // Hosting services.
    creates("gh glab", "repo|release create"),
    deletes("gh glab", "repo|release delete"),
    risks(MergesAsAdmin, "gh", "pr merge").with("--admin"),
    reveals("gh", "auth token"),
    reveals("gh glab", "auth status").with("--show-token -t"),
    creates("fly flyctl wrangler", ".. create"),
    deletes("fly flyctl", "destroy").nouns("app"),
    deletes("fly flyctl", "apps|volumes|volume|postgres destroy|delete"),
    deletes("heroku", "destroy|apps:destroy|addons:destroy").nouns("app"),
    reveals("heroku", "auth:token"),
    deletes("wrangler", "delete"),
    deletes("wrangler", "d1|r2|kv|queues|pages .. delete").without("--local"),
    deletes("vercel", "remove|rm").nouns("project deployment"),
    deletes("vercel supabase neonctl", "project|projects remove|rm|delete"),
    deletes("netlify firebase", "sites:delete|firestore:delete|database:remove|functions:delete"),
    deletes("railway", "delete"),
    // Infrastructure as code.
    destroys("terraform tofu terragrunt", "destroy"),
    destroys("terraform tofu terragrunt", "apply").with("-destroy --destroy"),
    destroys("terragrunt", "run-all|run destroy"),
    destroys("pulumi", "destroy|down"),
    destroys("cdk cdktf", "destroy"),
    destroys("serverless sls sst", "remove"),
    destroys("sam", "delete"),
    destroys("azd", "down"),
    // Package registries.
    publishes("npm pnpm yarn bun deno jsr lerna changeset vsce ovsx", "publish"),
    publishes("yarn", "npm publish"),
    publishes("cargo", "publish").without("-n"),
    publishes("uv poetry pdm hatch flit rye maturin", "publish"),
    publishes("twine", "upload"),
    publishes("gem nuget", "push"),
    publishes("dotnet", "nuget push"),
    publishes("mvn mvnw", ".. deploy"),
    publishes("gradle gradlew", ".. publish|publishPlugins|publishToMavenCentral"),
    publishes("dart flutter", "pub publish").without("-n"),
    publishes("mix", "hex.publish"),
    publishes("pod", "trunk push"),
    publishes("Publish-Module Publish-PSResource", ""),
    deletes("npm pnpm", "unpublish"),
    // Disks. A program that also takes an image file counts only when it is given a device.
    formats("mkfs mkfs.* mke2fs mkswap newfs* blkdiscard shred", ".. /dev/*"),
    formats("wipefs", "/dev/*").with("-a --all -o").without("-n --no-act"),
    formats("sgdisk", "/dev/*").with("-Z --zap-all -z --zap -o --clear -d --delete"),
    formats("parted", "/dev/* .. mklabel|mkpart|rm"),
    formats("cryptsetup", "luksFormat|erase /dev/*"),
    formats("diskutil", "erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat"),
    formats("Format-Volume Clear-Disk Remove-Partition", ""),
    formats("format format.com", "*:"),
    // Processes. A signal that reloads or only probes kills nothing, and some flags pick one process.
    risks(KillsByName, "pkill killall", "").without(
        "-0 -HUP -SIGHUP -USR1 -USR2 -CONT -l --list -P --parent -F --pidfile -n --newest -g -t",
    ),
    risks(KillsByName, "taskkill Stop-Process kill", ""),
    row(Deed::FindsProcesses, "pgrep pidof Get-Process gps", "").without("-P -n --newest -Id"),
    // Python's packages.
    risks(BreaksSystemPackages, "pip", "install|uninstall")
        .with("--break-system-packages")
        .without("--target -t"),
    risks(BreaksSystemPackages, "uv", "pip install|uninstall|sync").with("--break-system-packages"),
    // Stores of secrets.
    reveals("vault bao", "kv get"),
    reveals("op", "read").without("-o --out-file"),
    reveals("op", "item get").with("--reveal"),
    reveals("doppler", "secrets get|download"),
    reveals("security", "find-generic-password|find-internet-password").with("-w -g"),
    reveals("secret-tool", "lookup"),
    reveals("git", "credential fill"),
    reveals("gpg", "").with("--export-secret-keys --export-secret-subkeys").without("-o --output"),
];
