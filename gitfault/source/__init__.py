"""What is the same for source code in any language on the JVM. It loads no parser."""
