// Ways of moving bytes in C++. The program is linked with DFTracer, but has no annotations.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

namespace {

const std::string text = std::string(9000, 'x') + "\n" + std::string(11000, 'y') + "\n";

const char* filled(const char* path) {
  std::ofstream(path) << text;
  return path;
}

struct Checkpoint {
  Checkpoint() { filled("global_constructor"); }
  ~Checkpoint() { filled("global_destructor"); }
} checkpoint;

std::ofstream global_stream("global_stream");

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  global_stream << "flushed by its destructor";
  std::ofstream("ofstream_write", std::ios::binary).write(text.data(), 12345);
  std::wofstream("wofstream") << L"wide " << 42;
  std::ofstream numbers("ofstream_numbers");
  for (int i = 0; i < 3000; i++) numbers << i << std::endl;

  std::string line(15000, ' ');
  std::ifstream(filled("ifstream_read")).read(line.data(), 15000);
  std::getline(std::ifstream(filled("ifstream_getline")), line);
  std::ifstream iterated(filled("istreambuf_iterator"));
  std::cout << line.size() << ' '
            << std::string(std::istreambuf_iterator<char>(iterated), {}).size() << '\n';

  std::fstream both(filled("fstream_seek"));
  both.seekg(9001) >> line;
  both.seekp(5) << "changed";
  std::ofstream("rdbuf.copy") << std::ifstream(filled("rdbuf")).rdbuf();
  std::filesystem::copy_file(filled("copy_file"), "copy_file.copy");
}
