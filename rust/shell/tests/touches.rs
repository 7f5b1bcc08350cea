mod common;

use agentspoor_shell::{Unparsed, resolve, touches};
use common::{check, spell};

fn summary(command: &str, cwd: Option<&str>) -> String {
    spell(&touches(command, cwd).unwrap())
}

#[test]
fn redirections() {
    check(&[
        ("echo hi > a; echo hi >>b; x 2>c &>d &>>e >|f", "W:@a W:@b W:@c W:@d W:@e W:@f"),
        ("x 2>&1 >&2 1>&- </dev/stdin >/dev/null 2>/dev/stderr", ""),
        ("x >&log; x <>both; x <in; > empty; exec 3>fd", "W:@log W:@both R:@in W:@empty W:@fd"),
        ("{ cd d; x; } > a; (y) > b", "W:@a W:@d/b"),
        ("while read l; do :; done < in > out", "R:@in W:@out"),
        ("diff <(cat a) <(sort b) > >(tee c)", "R:@a R:@b W:@c"),
        ("x > 'a b' 2> \"c\"\\ d", "W:@a b W:@c d"),
        ("[[ a > b ]]; (( a > b )); echo $((1 << 2 > 3)); ((x <<= 1))\nrm c", "D:@c"),
        ("cat <<'EOF' > f; echo done\nrm x > y\nEOF\nrm z", "W:@f D:@z"),
        ("cat <<A >a; cat <<-B >b\n$(rm x)\nA\n\trm y\n\tB", "D:@x W:@a W:@b"),
        ("cat > a <<EOF\nit's never closed", "W:@a"),
        ("git commit -m \"$(cat <<'EOF'\nDon't rm a) > \"b\nEOF\n)\" && rm c", "D:@c"),
    ]);
}

#[test]
fn mentions_are_nothing() {
    check(&[
        ("echo a.txt 'rm b' \"> c\" \\> d # > e", ""),
        ("git commit -m 'rm a > b'; git add a; ls a; test -f a; mkdir d", ""),
        ("python3 - <<EOF\nprint('a', 'w')\nif a > b: pass\nEOF", ""),
        ("f() { rm a; }; command -v rm a; bash -n x.sh; rm --help", ""),
        ("ssh host 'rm a'; docker run image rm a", ""),
        ("", ""),
    ]);
}

#[test]
fn programs_that_write() {
    check(&[
        ("x | tee -a a b | sponge c", "W:@a W:@b W:@c"),
        ("sed -i s/a/b/ f g; sed -Ei.bak -e s/a/b/ h", "W:@f W:@g W:@h W:@h.bak"),
        ("sed -i '' s/a/b/ f; sed -i .old s/a/b/ g", "W:@f W:@g W:@g.old"),
        ("sed --in-place --expression=p f; sed -e p -i .env", "W:@f W:@.env"),
        ("perl -pi -e s/a/b/ f; perl -0777 -i -pe x g; perl -Mstrict -ne x h", "W:@f W:@g R:@h"),
        ("awk -i inplace -v a=1 '{print}' b=2 f; awk -F, x g", "W:@f R:@g"),
        ("rm -f a -- -b; rm -rf d *.o; unlink c", "D:@a D:@-b D:@d+ D:@*.o+! D:@c"),
        ("touch -d now a; truncate -s 0 b; dd if=c of=d bs=1", "W:@a W:@b R:@c W:@d"),
        ("chmod +x a; chmod -x b; chown -R u:g d", "W:@a W:@b W:@d+"),
        ("sort -k 2 -o a b; uniq c d; yq -i .a=1 e", "R:@b W:@a R:@c W:@d W:@e"),
        ("curl -fsSLo a u; curl -O https://h/b.gz?q; curl -o - -d @c u", "W:@a W:@b.gz R:@c"),
        ("wget -qO a u; wget -O- u; wget -P d https://h/b", "W:@a W:@d/b"),
        ("gzip a; gunzip -k b.gz; gzip -c c", "M:@a W:@a.gz R:@b.gz W:@b R:@c"),
        ("patch -p1 a < p; patch --dry-run b q", "R:@p W:@a R:@q R:@b"),
        ("patch -p1 <<E\n--- a/s/x\n+++ b/s/x\n--- a/y\n+++ /dev/null\nE", "W:@s/x D:@y"),
        ("find d -name '*.o' -delete; find e -mtime +1 -delete", "D:@d/**/*.o! D:@e+"),
        ("find . -maxdepth 1 -name a -exec sed -i p {} \\; ; find . -name b", "W:@a"),
        ("echo a b | xargs rm; echo c | xargs -I% touch %.d", "D:@a D:@b W:@c.d"),
    ]);
}

#[test]
fn copies_and_moves() {
    check(&[
        ("mv a.c b.c", "M:@a.c W:@b.c"),
        ("mv a.c d", "M:@a.c W:@d W:@d/a.c"),
        ("mv s d", "M:@s+ W:@d+ W:@d/s+"),
        ("mv -T s d", "M:@s+ W:@d+"),
        ("cp a.c x/b.c d; cp -t e a.c", "R:@a.c W:@d/a.c R:@x/b.c W:@d/b.c W:@e/a.c"),
        ("cd d && cp a.c /w", "R:@d/a.c W:@a.c"),
        ("find . -type d -empty -delete", ""),
        ("cp *.c ..; cp -r s/. d", "R:@*.c! W:/*.c!? R:@s+ W:@d W:@d+?"),
        ("cp \"$x\" d/; mv \"$x\" e", "W:@d+? M:/w+? W:@e W:@e+?"),
        ("install -m 755 a.sh bin/; install -d e", "R:@a.sh W:@bin/a.sh"),
        ("ln -sf /t/a.c b.c; ln -s /t/c.c", "W:@b.c W:@c.c"),
        ("rsync -a --exclude x s/ d; rsync -an s e", "R:@s+ W:@d W:@d+?"),
        ("scp a.c h:b.c; scp h:c.c .", "R:@a.c W:@c.c"),
    ]);
}

#[test]
fn git_and_patches() {
    check(&[
        ("git rm a.c; git rm -r d; git rm --cached b.c", "D:@a.c D:@d+"),
        ("git -C d mv a.c b.c; rm c", "M:@d/a.c W:@d/b.c D:@c"),
        ("git restore -s HEAD a.c d; git restore --staged b.c", "W:@a.c W:@d W:@d+?"),
        ("git checkout HEAD -- a.c; git checkout b.c; git checkout .", "W:@a.c W:@b.c W:/w+?"),
        ("git checkout -b x.y; git diff -- a.c", "R:@a.c"),
        (
            "cd d && apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+x\n*** Update File: b\n\
             *** Move to: c\n@@\n-y\n+z\n*** Delete File: e\n*** End Patch\nE",
            "W:@d/a M:@d/b W:@d/c D:@d/e",
        ),
    ]);
}

#[test]
fn reading() {
    check(&[
        ("cat a - b | head -n 5 c; tail -20 d; wc -l e", "R:@a R:@b R:@c R:@d R:@e"),
        ("grep -A 2 -i x a; grep -e x b; rg -g '*.c' x d", "R:@a R:@b R:@d+"),
        ("sed -n 1,5p a; jq -r --arg k v .x b; . c; python3 d.py e", "R:@a R:@b X:@c X:@d.py"),
    ]);
}

#[test]
fn folders() {
    check(&[
        ("cd a && rm b; cd ../c; rm d; cd -; rm e; cd /; rm f", "D:@a/b D:@c/d D:@a/e D:/f"),
        ("(cd a; rm b); cd c | x; cd d & rm e", "D:@a/b D:@e"),
        ("( (cd a; rm b) ); rm c", "D:@a/b D:@c"),
        ("pushd a; rm b; popd; rm c", "D:@a/b D:@c"),
        ("cd a || exit 1; rm b", "D:@a/b"),
        ("if x; then cd a; rm b; else rm c; fi; rm d", "D:@a/b D:@c D:d"),
        ("cd \"$X\"; rm a; cd b; rm c; cd /d; rm e", "D:a D:b/c D:/d/e"),
        ("rm ~/a $HOME/b \"${X}/c\" $(git root)/d '~'/e ~u/f", "D:a D:b D:c D:d D:@~/e D:f"),
        ("rm -r $X $X/* $X/ $X.bak a-$X", "D:/w+? D:@**/*.bak+!? D:@a-*+!?"),
        ("cd ~/p && rm a \"$PWD/b\"; cd; rm c", "D:p/a D:p/b D:c"),
        ("rm \"$(pwd)/a\" `dirname /x/y`/b", "D:@a D:/x/b"),
    ]);
    assert_eq!(summary("rm a ../b; cd c; rm ./d", None), "D:a D:../b D:c/d");
    assert_eq!(summary(r"rm a 'b\c' D:\d\e", Some(r"C:\p")), "D:C:/p/a D:C:/p/b/c D:D:/d/e");
}

#[test]
fn wrappers_variables_and_control_flow() {
    check(&[
        ("sudo -u me env A=1 timeout -s 9 5 nohup time -p command /bin/rm a", "D:@a"),
        ("env -C d rm a; time rm b; ! \\rm c", "D:@d/a D:@b D:@c"),
        ("bash -lc 'cd d; rm a'; sh -c 'rm \"$1\"' _ b; rm c", "D:@d/a D:@b D:@c"),
        ("bash -euo pipefail <<E\nrm a\nE", "D:@a"),
        ("eval 'cd d;' rm a; rm b; eval \"$(tool init)\"", "D:@d/a D:@d/b"),
        ("bash -c \"rm $X/a $(cat b)\"", "R:@b D:a D:/w+?"),
        ("bash -c \"rm '$X/a'\"; eval \"cd '$X'\"; rm b", "D:a D:b"),
        ("x=$(rm a) y=`rm b`; echo \"$(cat c)\"; [[ -n $(cat d) ]]", "D:@a D:@b R:@c R:@d"),
        ("echo $(case x in x) rm a;; esac) \"see `(`\"", "D:@a"),
        (
            "for f in a b; do rm \"$f.c\"; done; for g in *.h; do rm \"$g\"; done",
            "D:@a.c D:@b.c D:@*.h!",
        ),
        (
            "for ((i = 0; i < 2; i++)); do rm a; done; case $x in y) rm b;; *) rm c; esac",
            "D:@a D:@b D:@c",
        ),
        ("f() { rm \"$1\"; shift; touch \"$@\"; f x; }; f a b c", "D:@a W:@b W:@c"),
        ("D=/t; export F=$D/a; F+=.c; rm $F \"${F%.c}.o\" ${F##*/}", "D:/t/a.c D:/t/a.o D:@a.c"),
        (
            "L='a b'; rm $L \"$L\"; A=(c 'd e'); rm \"${A[@]}\"; touch ${A[0]}",
            "D:@a D:@b D:@a b D:@c D:@d e W:@c",
        ),
        ("F=a; (F=b); F=c x; rm $F; read F; rm $F", "D:@a D:/w+?"),
        ("touch a.{c,h} {1..2} '{x,y}' '*' $'\\x41'", "W:@a.c W:@a.h W:@1 W:@2 W:@{x,y} W:@* W:@A"),
        ("rm \\\n  a &&\n  rm b", "D:@a D:@b"),
    ]);
}

#[test]
fn written_text() {
    let cases = [
        ("echo one  \"two  2\" > f", Some("one two  2\n")),
        ("echo -ne 'a\\tb' >> f", Some("a\tb")),
        ("printf '%s=%d\\n' a 1 b 2 > f", Some("a=1\nb=2\n")),
        ("cat > f <<'E'\n$x `y`\nE", Some("$x `y`\n")),
        ("x=1; cat <<E | sudo tee f >/dev/null\n$x \\$x ${y}\nE", Some("1 $x ${y}\n")),
        ("sudo sh -c \"echo '$X' > f\"", Some("$X\n")),
        ("tee f <<< word", Some("word\n")),
        ("{ echo a; echo b; } > f", Some("a\nb\n")),
        ("apply_patch '*** Add File: f\n+a\n+b'", Some("a\nb\n")),
        ("{ echo a; date; } > f", None),
        ("echo a | tr a b > f", None),
        ("echo a 2> f", None),
    ];
    for (command, text) in cases {
        let all = touches(command, None).unwrap();
        assert_eq!((all.len(), all[0].text.as_deref()), (1, text), "{command}");
    }
}

#[test]
fn invalid_commands() {
    for command in ["echo 'a", "echo \"a", "echo $(a", "if a; then", "a | | b", "cat <<", "a )"] {
        assert_eq!(touches(command, None), Err(Unparsed), "{command}");
    }
}

#[test]
fn resolving() {
    let cases = [
        (Some("/a/b"), "c", "/a/b/c"),
        (Some("/a/b/"), ".././c//d/", "/a/c/d"),
        (Some("/a"), "/../x", "/x"),
        (Some("/a"), r"b\c", r"/a/b\c"),
        (Some("/"), "a", "/a"),
        (None, "./a/../../b", "../b"),
        (Some(""), "a/..", "."),
        (None, r"a\b", "a/b"),
        (Some(r"c:\a\b"), r"..\c", "C:/a/c"),
        (Some(r"C:\a"), r"\b", "C:/b"),
        (Some("/a"), r"D:\..\x", "D:/x"),
        (Some(r"D:\a"), "/c/Users/x", "C:/Users/x"),
        (Some("/a"), "/c/x", "/c/x"),
        (None, r"\\?\C:\a", "C:/a"),
        (Some(r"\\host\share"), "a", "//host/share/a"),
    ];
    for (cwd, path, expected) in cases {
        assert_eq!(resolve(cwd, path), expected, "{cwd:?} {path}");
    }
}
