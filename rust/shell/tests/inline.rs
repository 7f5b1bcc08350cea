//! Inline JavaScript, Perl, Ruby and PHP.

mod common;

use agentspoor_shell::Dialect;
use common::{check, check_in, setting};

fn check_code(program: &str, cases: &[(&str, &str)]) {
    let wrap = |code: &str| format!("{program} <<'EOF'\n{code}\nEOF");
    check_in(&setting(Some("/w"), Dialect::Posix), wrap, cases);
}

#[test]
fn ways_to_start_them() {
    check(&[
        (
            r#"node -e "require('fs').writeFileSync('a', x)"; node -pe 'fs.unlinkSync("b")'"#,
            "W:@a D:@b",
        ),
        (
            r#"bun -e 'await Bun.write("a", x)'; deno eval 'Deno.writeTextFile("b", x)'"#,
            "W:@a W:@b",
        ),
        (r#"npx tsx --eval 'fs.rmSync(process.argv[1])' a.c; deno run -A x.ts"#, "D:@a.c X:@x.ts"),
        (
            r#"perl -e 'unlink @ARGV' a b; ruby -rjson -e 'File.write(ARGV[0], 1)' c"#,
            "D:@a D:@b W:@c",
        ),
        (r#"php -r '$d = "x"; file_put_contents($d . "/a", 1);'"#, "W:@x/a"),
        (r#"perl -pi -e 's/open(F, ">a.c")/it"s/g; s{(}{b.c}' f"#, "W:@f"),
    ]);
}

#[test]
fn javascript() {
    check_code(
        "node",
        &[
            (
                "const fs = require('fs'), p = 'a'\nconst j = JSON.parse(fs.readFileSync(p))\nfs.writeFileSync(p, JSON.stringify(j) + '\\n')",
                "R:@a W:@a",
            ),
            (
                "// fs.rmSync('a')\nconsole.log(\"fs.rmSync('b')\", /'[/]/.test(x), list.remove('c'), /x/.exec('rm d'))",
                "",
            ),
            (
                "import { writeFile } from 'node:fs/promises'\nconst d = 'x'\nawait writeFile(`${d}/a`, 1)",
                "W:@x/a",
            ),
            (
                "const { join } = require('path')\nfs.promises.rename(join('d', 'a.c'), path.join(os.homedir(), 'b.c'))",
                "M:@d/a.c W:b.c",
            ),
            (
                "for (const f of ['a', 'b']) { fs.unlinkSync(f + '.c') };\n['e'].forEach(f => fs.appendFileSync(f, 1))",
                "D:@a.c D:@b.c W:@e",
            ),
            (
                "sub('a')\nfunction sub(p) { fs.writeFileSync(p, 1) }\nconst rm = (p) => fs.unlinkSync(p)\nrm('b')",
                "W:@a D:@b",
            ),
            (
                "(async () => { const f = require('fs/promises'); await f.rm('d', { recursive: true }) })()",
                "D:@d+",
            ),
            ("require('child_process').execSync('rm a'); spawnSync('rm', ['b'])", "D:@a D:@b"),
            (
                "fs.writeFileSync(`d/${n}.c`, 1); fs.writeFileSync(1, 'a'); fs.openSync('b', 'r')",
                "W:@d/*.c!? R:@b",
            ),
            ("const { rmSync: r } = require('fs'); const p: string = 'a.c'; r(p)", "D:@a.c"),
            ("import('fs').then(m => m.writeFileSync('a', 1))", "W:@a"),
            ("fs.writeFileSync('a.c', (", "W:@a.c?"),
        ],
    );
}

#[test]
fn perl() {
    check_code(
        "perl",
        &[
            (
                "local $/; open(my $f, '<', 'a') or die \"b.c: $!\"; open my $g, '>>', 'c' or die; open(F, \">d\");",
                "R:@a W:@c W:@d",
            ),
            ("my $p = \"$ENV{HOME}/a.c\"; rename $p, $p . '.old'; # unlink 'b'", "M:a.c W:a.c.old"),
            (
                "for my $f (qw(a b)) { unlink \"$f.c\" } print <<END;\nit's unlink 'e'\nEND",
                "D:@a.c D:@b.c",
            ),
        ],
    );
}

#[test]
fn ruby() {
    check_code(
        "ruby",
        &[
            (
                "p = 'a'\nFile.write(p, File.read(p).gsub(/'/, 'b.c'))\nputs 'File.delete(1)'",
                "R:@a W:@a",
            ),
            (
                "File.open(File.join('d', 'a'), 'w') { |f| f.write('b.c') }\nFile.open('c')",
                "W:@d/a R:@c",
            ),
            ("File.open('a', mode: 'w'); Pathname.new('b').write(x)", "W:@a W:@b"),
            (
                "%w[a b].each do |n|\n  FileUtils.rm_f \"#{n}.c\"\nend\nFileUtils.cp 'e.c', 'f.c'",
                "D:@a.c D:@b.c R:@e.c W:@f.c",
            ),
        ],
    );
}
