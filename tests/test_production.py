import pytest
from builder import java
from hypothesis import given
from hypothesis import strategies as st

import gitfault
from gitfault.languages.builds import is_build_file, read_modules
from gitfault.languages.generated import is_marked_generated
from gitfault.languages.production import Role, role_of_path, source_root
from gitfault.languages.shipping import roles_in_project

SHIPPED = [
    "src/main/java/shop/Cart.java",
    "Cart.java",
    "spring-test/src/main/java/org/springframework/test/context/TestContext.java",
    "core/spring-boot-test/src/main/java/org/springframework/boot/test/context/SpringBootTest.java",
    "streams/test-utils/src/main/java/org/apache/kafka/streams/TopologyTestDriver.java",
    "dubbo-metrics/dubbo-metrics-default/src/main/java/org/apache/dubbo/metrics/collector/sample/Sampler.java",
    "spring-core/src/main/java21/org/springframework/core/task/VirtualThreadDelegate.java",
    "saml2/saml2-service-provider/src/opensaml5Main/java/org/springframework/security/Template.java",
    "java/org/apache/catalina/Server.java",
    "org.eclipse.jgit/src/org/eclipse/jgit/lib/Repository.java",
    "src/main/org/apache/tools/ant/taskdefs/optional/junit/JUnitTest.java",
    "src/protocol/java/src/main/java/org/apache/jmeter/protocol/java/test/JavaTest.java",
    "app/src/main/java/com/example/demo/Application.java",
    "src/main/java/examples/Gallery.java",
    "src/shop/resources/CartResource.java",
    "src/lab/BloodTest.java",
    "src/ab-test/src/main/java/shop/Split.java",
    "core/jvm/src/flow/Flow.kt",
    *(
        f"{module}/src/main/java/shop/Page.java"
        for module in [
            "sample-service",
            "docs-service",
            "benchmark-rates",
            "its-gateway",
            "ab-test/engine",
            "blood-samples",
            "resources",
        ]
    ),
    *(f"app/src/{source_set}/kotlin/shop/Page.kt" for source_set in ("commonMain", "jvmMain", "abTestMain", "debug")),
]
NOT_SHIPPED = {
    "src/test/java/shop/Helper.java": Role.TEST,
    "smoke-test/spring-boot-smoke-test-jetty/src/main/java/smoketest/jetty/Application.java": Role.TEST,
    "documentation/spring-boot-docs/src/main/java/org/springframework/boot/docs/MyBean.java": Role.SAMPLE,
    "buildSrc/src/main/java/org/springframework/boot/build/Plugin.java": Role.BUILD,
    "example/src/main/java/io/netty/example/echo/EchoServer.java": Role.SAMPLE,
    "microbench/src/main/java/io/netty/microbench/Allocator.java": Role.TEST,
    "testsuite/src/main/java/io/netty/testsuite/Sockets.java": Role.TEST,
    "its/core-it-support/core-it-plugins/src/main/java/org/apache/maven/Mojo.java": Role.TEST,
    "maven-plugin/src/intTest/projects/jar/src/main/java/org/test/Application.java": Role.TEST,
    "org.eclipse.jgit.test/tst/org/eclipse/jgit/lib/Helper.java": Role.TEST,
    "org.eclipse.jgit.test/src/org/eclipse/jgit/lib/Sets.java": Role.TEST,
    "test/org/apache/catalina/Helper.java": Role.TEST,
    "src/CartTest.java": Role.TEST,
    "src/site/antora/modules/Snippet.java": Role.SAMPLE,
    "plugin/src/main/resources/template/src/main/java/App.java": Role.BUILD,
    "core/src/main/thrift-gen-java/org/apache/accumulo/core/TKey.java": Role.GENERATED,
    **{
        f"core/src/{source_set}/java/shop/Helper.java": Role.TEST
        for source_set in ("intTest", "dockerTest", "testFixtures", "integration-test", "it", "jmh")
    },
    **{
        f"core/src/{source_set}/kotlin/shop/Helper.kt": Role.TEST
        for source_set in ("commonTest", "androidTest", "androidUnitTest", "testDebug")
    },
    "core/jvm/test/flow/Helper.kt": Role.TEST,
    "core/build.gradle.kts": Role.BUILD,
    "shop-samples/src/main/java/shop/Main.java": Role.SAMPLE,
    "sample-app/src/main/java/shop/Main.java": Role.SAMPLE,
}


CORE = "shop-core/src/main/java/shop/Cart.java"


def role_beside_core(path, build=None):
    modules = read_modules({name: text.encode() for name, text in (build or {}).items() if is_build_file(name)})
    if role_of_path(path) is not Role.PRODUCTION:
        return role_of_path(path)
    return roles_in_project([CORE, path], lambda: modules, dict).get(path, Role.PRODUCTION)


def pom(name, body=""):
    return f'<project xmlns="http://maven.apache.org/POM/4.0.0"><artifactId>{name}</artifactId>{body}</project>'


def depends_on(name, scope="compile"):
    return (
        f"<dependencies><dependency><artifactId>{name}</artifactId><scope>{scope}</scope></dependency></dependencies>"
    )


SKIPPED = "<properties><maven.deploy.skip>true</maven.deploy.skip></properties>"
SKIPPED_BY_PLUGIN = (
    "<properties><local>true</local></properties><build><plugins><plugin><artifactId>maven-deploy-plugin</artifactId>"
    "<configuration><skip>${local}</skip></configuration></plugin></plugins></build>"
)
PUBLISHED = {"shop-core/build.gradle": "plugins {\n  id 'maven-publish'\n}"}


@pytest.mark.parametrize(
    ("module", "build", "ships"),
    [
        ("sample-service", {"sample-service/pom.xml": pom("s")}, True),
        ("sample-service", {"sample-service/pom.xml": pom("s", SKIPPED)}, False),
        ("sample-service", {"sample-service/pom.xml": pom("s", SKIPPED_BY_PLUGIN)}, False),
        ("sample-service", {"sample-service/pom.xml": pom("s", f"<!-- {SKIPPED} -->")}, True),
        ("sample-service", {"sample-service/pom.xml": "<project"}, True),
        ("sample-service", {"pom.xml": pom("all", SKIPPED), "sample-service/pom.xml": pom("s")}, True),
        ("server", {"server/pom.xml": pom("s", SKIPPED)}, True),
        *(
            (
                "sample-service",
                {
                    "pom.xml": pom("all", f"<modules><module>{listed}</module></modules>"),
                    "sample-service/pom.xml": pom("s"),
                },
                listed == "sample-service",
            )
            for listed in ("shop-core", "sample-service")
        ),
        ("samples", {"samples/pom.xml": pom("s"), "shop-core/pom.xml": pom("core", depends_on("s"))}, True),
        ("samples", {"samples/pom.xml": pom("s"), "shop-core/pom.xml": pom("core", depends_on("s", "test"))}, False),
        ("benchmark-rates", {"benchmark-rates/pom.xml": pom("b", depends_on("jmh-core"))}, False),
        ("sample-plugin", PUBLISHED | {"sample-plugin/build.gradle": "apply plugin: 'java'"}, False),
        ("sample-plugin", PUBLISHED | {"sample-plugin/build.gradle.kts": "plugins {\n `maven-publish`\n}"}, True),
        ("sample-service", PUBLISHED | {"sample-service/build.gradle": "id 'org.springframework.boot'"}, True),
        ("lab/demo", {"lab/demo/build.gradle": "", "shop-core/build.gradle": "api(projects.lab.demo)"}, True),
        (
            "lab/demo",
            {
                "lab/demo/build.gradle": "",
                "shop-core/build.gradle": "commonTest.dependencies {\n api(project(':lab:demo'))\n}",
            },
            False,
        ),
    ],
)
def test_the_build_settles_a_doubtful_name(module, build, ships):
    assert (role_beside_core(f"{module}/src/main/java/shop/Page.java", build) is Role.PRODUCTION) is ships


BUILD_PIECES = ["{", "}", "\n", "test ", "/*", "//", "java.srcDirs '../..'", "api project(':a')", "<", SKIPPED, "\0"]


@given(st.sampled_from(["pom.xml", "build.gradle"]), st.lists(st.sampled_from(BUILD_PIECES)).map("".join))
def test_no_build_file_hides_a_module_whose_name_raises_no_doubt(name, text):
    build = {name: text, f"server/{name}": pom("server", text) if name == "pom.xml" else text}
    assert role_beside_core("server/src/main/java/shop/Page.java", build) is Role.PRODUCTION


def test_the_build_names_its_source_folders():
    folders = "<sourceDirectory>src</sourceDirectory><testSourceDirectory>${basedir}/checks</testSourceDirectory>"
    build = {"lab/pom.xml": pom("lab", f"<build>{folders}</build>")}
    assert role_beside_core("lab/src/samples/Tube.java") is Role.SAMPLE
    assert role_beside_core("lab/src/samples/Tube.java", build) is Role.PRODUCTION
    assert role_beside_core("lab/checks/org/lab/Helper.java", build) is Role.TEST


def test_each_commit_is_judged_by_its_own_build_and_packages(repo):
    method = "void f() { go(); }"
    only_module = repo.commit("Start", {"demo/src/main/java/shop/Demo.java": java("Demo", method)})
    files = {
        "sample-service/src/main/java/shop/Service.java": java("Service", method),
        "lib/shop/samples/Tube.java": java("Tube", method).replace("shop", "shop.samples"),
    }
    shipped = repo.commit("Add a service", files, Cart=method)
    repo.commit("Stop deploying it", {"sample-service/pom.xml": pom("service", SKIPPED)})

    assert ranked_classes(repo) == {"Cart", "samples.Tube"}
    assert "besides tests: 2 files of samples or documentation (demo, sample-service)" in repo.fault("rank").stderr
    assert ranked_classes(repo, at=shipped) == {"Cart", "samples.Tube", "Service"}
    assert ranked_classes(repo, at=only_module) == {"Demo"}


@pytest.mark.parametrize(("path", "role"), [*((path, Role.PRODUCTION) for path in SHIPPED), *NOT_SHIPPED.items()])
def test_code_is_judged_by_source_set_and_module(path, role):
    assert role_beside_core(path) is role


def test_a_source_root_ends_above_the_package():
    assert source_root("web/src/main/java/shop/Page.java") == "web/src/main/java/"
    assert source_root("org.eclipse.jgit/src/org/eclipse/jgit/lib/Ref.java") == "org.eclipse.jgit/src/"


@pytest.mark.parametrize(
    ("preamble", "generated"),
    [
        ("/**" + " *\n" * 33 + " * NOTE!: This file is auto generated - do\n * not modify! */", True),
        ("/** Autogenerated by Thrift Compiler (0.17.0) */\npackage shop;", True),
        ("// Generated by the protocol buffer compiler.  DO NOT EDIT!", True),
        ('@javax.annotation.Generated("jOOQ")', True),
        ("/* Generated By:JJTree: Do not edit this line. AstValue.java */", False),
        ("/* DO NOT EDIT OR REMOVE COPYRIGHT NOTICES */", False),
        ("/** Holds the keys generated by the database. */", False),
        ("package shop;\n/**\n * Generated by the till for each sale.\n */", False),
        ("package shop;\n/** This class is generated from the order. DO NOT EDIT its lines after payment. */", False),
        ("package shop;\n/** Skips classes that bear {@code @Generated} or say AUTO-GENERATED. */", False),
        ("// DO NOT EDIT without asking the tax team\npackage shop;", False),
        ("/* This file was generated by the Gradle 'init' task. */\npackage shop;", False),
        ("package shop;\n/** This class was generated by the JAX-WS RI. */", True),
        ("package shop;\n/** This file is generated. Do not edit. */", True),
        ("package shop;\n/**\n * @generated\n */", True),
    ],
)
def test_a_generator_is_known_by_its_mark(preamble, generated):
    assert is_marked_generated(preamble.encode()) is generated


def ranked_classes(repo, at=None):
    return {method.class_name.removeprefix("shop.") for method in gitfault.rank(repo.root, all=True, at=at).methods}


def test_attributes_and_settings_overrule_the_rules(repo):
    method = "void f() { go(); }"
    marked = {f"src/main/java/shop/{name}.java": "// Generated by a tool\n" + java(name, method) for name in "EF"}
    repo.commit("Start", {"examples/G.java": java("G", method), **marked}, A=method, B=method, C=method, D=method)
    assert ranked_classes(repo) == {*"ABCD"}

    repo.write({".gitattributes": "A.java linguist-generated\nB.java linguist-vendored\nE.java -linguist-generated\n"})
    assert ranked_classes(repo) == {*"CDE"}

    repo.write({".gitfault/config": "[fault]\ninclude = examples\nexclude = */C.java\n"})
    assert ranked_classes(repo) == {*"DEG"}


def test_a_marked_file_that_people_keep_editing_is_production_code(repo):
    def marked(version):
        return {
            "src/main/java/shop/Node.java": "// Generated by a tool\n" + java("Node", f"int f() {{ a({version}); }}")
        }

    repo.commit("Start", marked(0), Cart="void f() { go(); }")
    assert ranked_classes(repo) == {"Cart"}
    for version in range(1, 6):
        repo.commit("Edit", marked(version))
    assert ranked_classes(repo) == {"Cart", "Node"}


def test_other_jvm_languages_are_named_when_they_are_over_a_tenth(repo):
    repo.commit("Start", {"src/main/scala/shop/Till.scala": "def pay() = 1\n" * 20}, Cart="void f() { go(); }")
    assert "only Java and Kotlin are ranked, not this project's Scala" in gitfault.rank(repo.root).notes
