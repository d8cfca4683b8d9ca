#include <iostream>
#include <string>

#include <spillway/spillway.hpp>

struct Order {
  std::string item;
};

int main() try {
  // A payment matches an order of the same customer up to 900 seconds after it.
  spillway::BoundedJoin<std::string, Order, double> join({.interval = {0, 900}, .memory = 1000});
  const auto print = [](const Order& order, double paid) { std::cout << order.item << ": " << paid << '\n'; };

  join.push_left(0, "ada", {"kettle"}, print);
  join.push_left(10, "bo", {"lamp"}, print);
  join.push_right(60, "ada", 24.5, print);  // prints "kettle: 24.5"
  join.set_memory(500);
  join.push_right(2000, "bo", 12, print);  // too long after its order
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
