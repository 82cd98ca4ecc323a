# `scripts/package --index` fills in the version, and the address and checksum of each platform's release.
class Tabwire < Formula
  desc "Lets an AI agent use your own signed-in Chrome"
  homepage "@RELEASES@"
  version "@VERSION@"
  license "MIT"

@PLATFORMS@

  def install
    bin.install "tabwire"
    generate_completions_from_executable(bin/"tabwire", "completions")
  end

  def caveats
    "Run `tabwire setup` now and after each upgrade, and `tabwire uninstall` before removing the formula."
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/tabwire --version")
    assert_match "No browser is connected", shell_output("#{bin}/tabwire tabs 2>&1", 1)
  end
end
